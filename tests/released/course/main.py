def define_env(env):
    env.macro(lambda word: f"**{word}**", "bold")
    env.filter(lambda word: word[::-1], "backwards")
