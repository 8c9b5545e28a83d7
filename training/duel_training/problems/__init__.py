"""What can be learned: a matchup, levels or a skirmish.

A problem is what the training loop is given: an environment, default hyperparameters (recipes) and
a quick evaluation. A matchup is a hero and its opponents. A level is a numbered, procedurally
generated duel between two heroes. The skirmish is the second game, in which a team of allies fights
a team of enemies.
"""
