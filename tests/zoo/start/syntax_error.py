"""withdrawn: SyntaxError"""

compile("def play(self, view)", "bot.py", "exec")
