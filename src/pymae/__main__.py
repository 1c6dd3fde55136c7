from pymae.cli import main

main(prog_name="pymae")
