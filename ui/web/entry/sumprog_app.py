"""The script that `sumprog serve` runs. Streamlit puts its folder on the path, so it is alone."""

from ui.web.app import main

main()
