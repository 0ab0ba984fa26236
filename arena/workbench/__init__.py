"""What a bot's author works with: a new bot, a check, a narrated game and a debugger."""
