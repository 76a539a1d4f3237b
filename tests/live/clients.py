"""Sockets on this process's ASGI application, for tests that move the clock."""

import asyncio
import json
import threading

from tests.asgi import application, event_loop, start
from tests.servers import eventually


class Client:
    """It keeps every message. `take` gives each one once, in order within its type."""

    def __init__(self, code, address="127.0.0.1", host="testserver", scheme="ws"):
        self.heard, self.closed, self._taken = [], None, {}
        self.reading = threading.Event()
        self.reading.set()
        self._incoming = asyncio.Queue()
        self._incoming.put_nowait({"type": "websocket.connect"})
        scope = {"type": "websocket", "scheme": scheme, "path": f"/api/v1/rooms/{code}/live"}
        scope |= {"headers": [(b"host", host.encode())], "client": (address, 1), "state": {}}
        self.served = start(application()(scope, self._incoming.get, self._hear))

    async def _hear(self, event):
        while not self.reading.is_set():
            await asyncio.sleep(0.01)
        if event["type"] == "websocket.send":
            self.heard.append(json.loads(event["text"]))
        elif event["type"] == "websocket.close":
            self.closed = (event.get("code"), event.get("reason"))

    def put(self, **event):
        event_loop().call_soon_threadsafe(self._incoming.put_nowait, event)

    def say(self, type, **fields):
        self.put(type="websocket.receive", text=json.dumps({"type": type, **fields}))

    def pose(self, tick):
        self.say("pose", tick=tick, x=1.5, y=2, heading=90)

    def hang_up(self):
        self.put(type="websocket.disconnect")
        self.reading.set()
        self.served.result(60)

    def all(self, type):
        return [message for message in self.heard if message["type"] == type]

    def take(self, type, where=bool):
        def look():
            for index, message in list(enumerate(self.all(type)))[self._taken.get(type, 0) :]:
                if where(message):
                    self._taken[type] = index + 1
                    return message
            assert not self.closed, f"closed with {self.closed}"
            return None

        return eventually(look, every_s=0.005)

    def sees(self, type, where):
        """Waits until the latest message of a type is as expected."""
        return eventually(
            lambda: next((m for m in self.all(type)[-1:] if where(m)), None), every_s=0.005
        )

    def sees_players(self, field, values):
        return self.sees("room", lambda room: [each[field] for each in room["players"]] == values)

    def sees_results(self, statuses, state="running"):
        def matches(message):
            heat = message["heat"]
            return ([each["status"] for each in heat["results"]], heat["state"]) == (
                statuses,
                state,
            )

        return self.sees("results", matches)

    def ending(self):
        return eventually(lambda: self.closed, every_s=0.005)


class Lobby:
    """A room of the `game`. Each player whom it seats has a `socket`."""

    def __init__(self, game, clients, room):
        self.game, self._clients = game, clients
        self.code, self.board = room["code"], room["board"]

    def open(self, **options):
        self._clients.append(Client(self.code, **options))
        return self._clients[-1]

    def hello(self, player=None, **fields):
        client = self.open()
        client.say("hello", token=player and player.token, **fields)
        return client

    def connect(self, player=None, **fields):
        client = self.hello(player, **fields)
        client.take("room")
        return client

    def seat(self, player=None):
        player = player or self.game.player()
        assert self.game.post(f"rooms/{self.code}/players", by=player).status_code == 200
        player.socket = self.connect(player)
        return player

    def start(self, *racers):
        """The first is the maker. Gives each a `ticket`, and waits out the countdown."""
        racers[0].socket.say("start")
        self.take_tickets(*racers)

    def take_tickets(self, *racers):
        for racer in racers:
            heat = racer.socket.take("heat")
            racer.ticket = heat["ticket"]
        self.wait(heat["starts_in_ms"] / 1000)

    def wait(self, seconds):
        self.game.wait(seconds=seconds)
        self.game.work()

    def send(self, player, lap):
        return self.game.post(f"boards/{self.board}/laps", lap | {"ticket": player.ticket}, player)

    def finish(self, player, time_ms):
        """Sends a made-up lap of a chosen time with the heat's ticket, and has it verified."""
        sent = self.send(player, {"inputs": [[next(self.game.serials), 0, 1]], "time_ms": time_ms})
        assert sent.status_code == 202, sent.content
        lap_pk = int(sent.json()["id"].split("-")[0])
        self.game.prove(lap_pk, time_ms)
        return lap_pk

    def heats(self, query=""):
        return self.game.read(f"rooms/{self.code}/heats{query}")

    def results(self, *fields):
        return [tuple(map(each.get, fields)) for each in self.heats()["heats"][0]["results"]]

    def points(self):
        return [(each["player"]["name"], each["points"]) for each in self.heats()["points"]]
