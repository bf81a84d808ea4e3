from sidecar.commands.cli import main

main(prog_name="antfacets")
