from oddsmith.cli import main

main(prog_name="oddsmith")
