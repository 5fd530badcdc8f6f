"""The programs that the app is compared with. Each gets every saving that the app makes outside its own code."""
