"""The commands on chatbots. They import what they need, to keep start-up short."""

import typer

from gaai.ga.commands import audit, hosts, lab

app = typer.Typer()
for _command in (hosts.record, audit.audit, lab.lab, lab.ask):
    app.command(rich_help_panel="Studying chatbots")(_command)
