"""Adapting users' models and functions into policies, which answer a whole batch of fights at once.

`duel.as_player` takes any kind of agent, and `models` plays those of Stable-Baselines3 (SB3).
`kinds` tells which players have an exact score. `generalist` is a trained agent that comes with the
package.
"""
