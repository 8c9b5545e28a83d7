"""The page's server in a thread, and tabs that talk to it with no browser."""

import base64
import itertools
import json
import threading
from contextlib import ExitStack, contextmanager

from websockets.sync.client import connect

from duel_cli.web import server
from duel_cli.web.document import new_version
from duel_cli.web.editing import Editing
from duel_cli.web.workspace import Workspace

PATIENCE = 180
HEADER = "Nom;Vie;Attaque;Dégâts;Armure;Mana max;Vitesse mana;Comportement;Pouvoirs;Guilde"
TABLE = f"{HEADER}\nÈve;9;3;2;2;3;2;att(100%);Soins;Nord\nLuc;8;3;2;2;3;2;def(50%) att(50%);;Sud\n"


def edit(action, row, cells=None, table="heroes"):
    return {"action": action, "table": table, "id": row, "cells": cells or {}}


class Tab:
    def __init__(self, connection):
        self.connection = connection
        self.news = 0  # How often it has been told of another tab's change.
        self._numbers = itertools.count(1)

    def send(self, message, /, **data):
        number = next(self._numbers)
        self.connection.send(json.dumps({"id": number, "name": message, "data": data}))
        return number

    def receive(self):
        while True:
            message = json.loads(self.connection.recv(PATIENCE))
            self.news += "changed" in message
            if "warnings" in message:
                return message

    def reply(self, message, /, **data):
        number = self.send(message, **data)
        reply = self.receive()
        assert reply["id"] == number
        return reply

    def ask(self, message, /, **data):
        reply = self.reply(message, **data)
        assert "answer" in reply, reply
        return reply["answer"]

    def change(self, command, /, version=None, **data):
        """The reply to a command on that version of the tables, by default the latest."""
        versions = {"before": version or self.ask("contents")["version"], "after": new_version()}
        timed = {"time": 0} if command in ("edit", "load") else {}
        return self.reply(command, versions=versions, **timed | data)

    def edit(self, *edits, **data):
        reply = self.change("edit", edits=edits, **data)
        assert "answer" in reply, reply
        return reply["answer"]

    def rows(self, table="heroes"):
        found = self.ask("contents")["tables"][table]
        return [{"id": name, "cells": cells} for name, cells in found.items()]

    def upload(self, name, content, kind="heroes", **how):
        upload = {"name": name, "content": base64.b64encode(content).decode()}
        return self.change("load", kind=kind, source="upload", upload=upload, **how)


@contextmanager
def serving(file=None):
    """Gives what opens a tab."""
    workspace = Workspace(file)
    Editing(workspace).start()
    with server.listen([0]) as listener, ExitStack() as tabs:
        bound, port = listener.getsockname()
        running = server.make_server(workspace, port)
        thread = threading.Thread(target=running.run, args=[[listener]])
        thread.start()

        def open_tab(language="en", of=workspace.id, **how):
            address = f"ws://{open_tab.host}/socket?of={of}&lang={language}"
            return Tab(tabs.enter_context(connect(address, proxy=None, max_size=None, **how)))

        open_tab.host = f"127.0.0.1:{port}"
        open_tab.bound = bound
        try:
            yield open_tab
        finally:
            tabs.close()
            running.should_exit = True
            thread.join()
