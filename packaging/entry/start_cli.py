from tray.cli.main import main

main()
