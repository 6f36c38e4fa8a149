"""The dialogs that open over the main screen, one module each."""
