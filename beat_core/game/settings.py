"""The game's sizes, and the parameters of the nodes that play it."""

from beat_core.settings.declaration import Parameter, table

USERS = ("optimal", "astar")
BALLS = (2, 5, 10, 20, 40, 60)
SPEEDS = (30, 40, 50, 60, 70)
EPISODES = 5  # in a run

MAP = Parameter("map", "default", "The game's map: a file, or the name of a shipped one.")
USER = Parameter("user", "optimal", "The simulated user of the game.", choices=USERS)
BALL = Parameter("ball", 20, "The ball's radius: the hidden type.", 2, 60, choices=BALLS)
SEED = Parameter("seed", 0, "Seeds every random draw.", 0, 2**31 - 1)

GAME_PILOT = table(
    MAP,
    USER,
    Parameter("true_ball", 0, "Read only by selector oracle; 0 if unknown.", 0, 60, (0, *BALLS)),
    SEED,
)
