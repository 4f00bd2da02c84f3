from ui.web.app import main

main()
