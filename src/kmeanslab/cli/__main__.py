from kmeanslab.cli import main

main(prog_name="kmeanslab")
