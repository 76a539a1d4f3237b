// A game's code over the types that openapi-typescript makes. It leaves out every optional field.
import createClient from "openapi-fetch";
import type { components, paths } from "./rally.js";

// @ts-expect-error A lap needs its time.
export const untimed: components["schemas"]["NewLap"] = { inputs: [[60, 0, 1]] };

export async function sendLap(baseUrl: string, inputs: [number, number, number][], time_ms: number) {
    const api = createClient<paths>({ baseUrl });
    const { data: day } = await api.GET("/days/{day}", { params: { path: { day: "today" } } });
    const { data: player } = await api.POST("/players", { body: { name: "TypeScript client" } });
    if (!day || !player) throw new Error("The server refused the day or the player.");
    const { data, error } = await api.POST("/boards/{board}/laps", {
        params: { path: { board: day.boards[0] }, header: { "Rally-Player": `${player.id}` } },
        headers: { Authorization: `Bearer ${player.token}` },
        body: { inputs, time_ms },
    });
    if (error) throw new Error(error.code);
    return data.id;
}
