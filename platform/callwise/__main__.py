from callwise.cli import main

main()
