from mrg.cli import main

main(prog_name="mrg")
