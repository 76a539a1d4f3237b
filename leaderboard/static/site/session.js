// Who is at this browser, and their client of the API.
//
//   client.player                      {id, name, token} or null; assign to change it
//   await client.request(method, path, body)   throws a RallyError, whose message is for people
//   await needPlayer("Why we ask.")    the player, after asking for a name if need be; null if declined
//   retries.addEventListener("retry")  a lap could not be sent yet; `detail` is the RallyError

/** @import { Player } from "../client/rally.js" */
import { connect } from "../client/rally.js";
import { element } from "./element.js";

export const retries = new EventTarget();
export const client = connect(location.origin, {
  onRetry: (detail) => retries.dispatchEvent(new CustomEvent("retry", { detail })),
});

document.head.append(element("link", { rel: "stylesheet", href: new URL("session.css", import.meta.url).href }));

const WAYS_IN = {
  name: {
    title: "Choose a name",
    label: "Your name",
    other: "I already play on another device",
    async enter(/** @type {string} */ name) {
      await client.signUp(name);
    },
  },
  code: {
    title: "Add this device",
    label: "Device code, from the Account page on your other device",
    other: "I am new here",
    async enter(/** @type {string} */ code) {
      client.player = await client.request("POST", "devices", { code });
    },
  },
};

/** @type {Promise<Player | null> | null} */
let asking = null;

/** @param {string} [why] @returns {Promise<Player | null>} */
export async function needPlayer(why = "It is shown beside your times. No email, no password.") {
  if (client.player) return client.player;
  asking ??= ask(why).finally(() => {
    asking = null;
  });
  return asking;
}

/** @param {string} why @returns {Promise<Player | null>} */
function ask(why) {
  const title = element("h2", { id: "sign-up-title" });
  const label = element("span");
  const input = element("input", { name: "name", required: true, autocomplete: "off", spellcheck: false });
  const problem = element("p", { className: "problem", role: "alert" });
  const go = element("button", { className: "button primary" }, "Continue");
  const later = element("button", { className: "button", type: "button" }, "Not now");
  const other = element("button", { className: "sign-up-other", type: "button" });
  const form = element(
    "form",
    { className: "stack" },
    title,
    element("p", { className: "muted" }, why),
    element("label", { className: "field" }, label, input),
    problem,
    element("p", { className: "row" }, go, later),
    other,
  );
  const dialog = element("dialog", { className: "card sign-up" }, form);
  dialog.setAttribute("aria-labelledby", title.id);

  let way = WAYS_IN.name;
  function show() {
    [title.textContent, label.textContent, other.textContent] = [way.title, way.label, way.other];
    problem.textContent = input.value = "";
    input.focus();
  }
  other.addEventListener("click", () => {
    way = way === WAYS_IN.name ? WAYS_IN.code : WAYS_IN.name;
    show();
  });
  later.addEventListener("click", () => dialog.close());
  // A key that is still held from the race must not type.
  input.addEventListener("keydown", (event) => event.repeat && !input.value && event.preventDefault());
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    go.disabled = true;
    try {
      if (!client.player) await way.enter(input.value); // Another tab may have a player by now, with no other token.
      dialog.close();
    } catch (error) {
      problem.textContent = /** @type {Error} */ (error).message;
      input.focus();
    }
    go.disabled = false;
  });

  document.body.append(dialog);
  dialog.showModal();
  show();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(client.player);
    });
  });
}
