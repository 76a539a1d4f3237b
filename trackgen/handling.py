"""The stock truck's handling, which a vehicle scales. Forces are in 65,536ths of a unit a tick."""

# By surface: dirt, tarmac, gravel, mud, ice, and a circuit's verge.
THRUST = (4800, 5900, 4500, 4700, 3300, 4400)
DRAG = (900, 830, 920, 1200, 640, 1900)  # the share of its speed that a truck loses each tick
GRIP = (8500, 12500, 6500, 9500, 4200, 8000)  # the share of a slide that the tyres stop...
HOLD = (8200, 11500, 7000, 8500, 4800, 8000)  # ...up to this much
TARMAC, ON_VERGE = 1, 5
SURFACE_COUNT = len(THRUST)

NITRO_THRUST = 3100
TURN_RATE = 19
GRAVITY = 9000

ONE = 65536  # a dirt unit, a dirt unit a tick, a radian, and the length of the heading
FULL_TURN_SPEED = 2 * ONE
FULL_LOCK_YAW = 64 * TURN_RATE * FULL_TURN_SPEED / ONE / ONE  # radians a tick

# Past this speed neither engine nor nitro pushes forwards. The stock truck never reaches it.
# A tick of 31 units could cross a corner of the grass.
LIMITER_SPEED = 20 * ONE
