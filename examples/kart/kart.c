// The kart's physics, in metres and seconds. The page and the server both run this module.
// It uses only +, -, *, / and square roots, which give the same bits on every machine.

#include "road.h"

enum { TICK_RATE = 60, FULL = 127, SECTORS = 4, GRID_PIECES = 2, WRONG_WAY_PIECES = 10, VOID = -1 };
enum { WHEEL_STEPS = 256, PAD_BOOST_TICKS = 48, BOOST_TICKS_PER_CHARGE = 36 };
static const float TICK_S = 1.0f / TICK_RATE, GRAVITY = 18, THRUST = 16, BOOST_THRUST = 11;
static const float VERGE = 3, PAD_HALF_WIDTH = 3, WIDEST_GAP = 2, MOST_CHARGE = 2;
static const float SPEED_KEPT[] = {[TARMAC] = 0.9908f, [PAD] = 0.9908f, [RAMP] = 0.9908f, [WATER] = 0.972f, [GRASS] = 0.982f};

static struct {
    // Rally reads these five.
    float x, y, height, heading;
    int checkpoints;
    // The page reads these too. `speed` is forwards, and `slide` is to the right.
    float speed, slide, charge, ground;
    int surface, boost_ticks;

    float ahead_x, ahead_y, climb;
    int tick, wheel, flying, piece, progress, best_progress; // Progress counts pieces from the start line.
} kart;

static float clamp(float value, float least, float most) {
    return value < least ? least : value > most ? most : value;
}

EXPORT(pose) void *pose(void) { return &kart; }

// Every lap gets a new instance, so all else starts as zero.
EXPORT(start) void start(int seed) {
    build_road();
    kart.progress = kart.best_progress = -GRID_PIECES;
    kart.piece = piece_count - GRID_PIECES;
    kart.x = pieces[kart.piece].x;
    kart.y = pieces[kart.piece].y;
    kart.height = kart.ground = pieces[kart.piece].height;
    kart.ahead_x = 1;
}

// A tick's angle is so small that it is its own sine. The kart keeps moving the old way, so it slides.
static void turn(float angle) {
    float cosine = 1 - 0.5f * angle * angle, x = kart.ahead_x, y = kart.ahead_y, speed = kart.speed;
    kart.ahead_x = x * cosine - y * angle;
    kart.ahead_y = x * angle + y * cosine;
    kart.heading += angle;
    kart.speed += kart.slide * angle;
    kart.slide -= speed * angle;
}

// Sliding in a drift builds a charge, and letting go spends it as a boost.
static void drive(int gas, int drift) {
    float gain = (gas < 0 && kart.speed < 0 ? gas / 3 : gas) * (THRUST * TICK_S / FULL);
    if (drift) {
        gain += __builtin_fabsf(kart.slide) * (0.5f * TICK_S);
        kart.charge = clamp(kart.charge + __builtin_fabsf(kart.slide) * (0.2f * TICK_S), 0, MOST_CHARGE);
    } else {
        if (kart.charge >= 1) kart.boost_ticks = BOOST_TICKS_PER_CHARGE * kart.charge;
        kart.charge = 0;
    }
    if (kart.surface == PAD) kart.boost_ticks = PAD_BOOST_TICKS;
    if (kart.boost_ticks) {
        kart.boost_ticks--;
        gain += BOOST_THRUST * TICK_S;
    }
    kart.speed = kart.speed * SPEED_KEPT[kart.surface] + gain;
    kart.slide *= drift ? 0.945f : 0.84f;
}

// `excess` is how far the kart is through the barrier: to the right, or to the left if negative.
static void bounce(const Piece *piece, float excess) {
    float sine = kart.ahead_y * piece->dx - kart.ahead_x * piece->dy;
    float cosine = kart.ahead_x * piece->dx + kart.ahead_y * piece->dy;
    float across = kart.speed * sine + kart.slide * cosine;
    kart.x += excess * piece->dy;
    kart.y -= excess * piece->dx;
    if (across * excess <= 0) return;
    kart.speed -= 1.4f * across * sine;
    kart.slide -= 1.4f * across * cosine;
    turn(clamp(-0.01f * across, -0.1f, 0.1f));
}

static float along(const Piece *piece) { return (kart.x - piece->x) * piece->dx + (kart.y - piece->y) * piece->dy; }

// Outside a bend there is a gap between two pieces, in which the kart stays on the later one.
static const Piece *find_piece(float *distance) {
    *distance = along(&pieces[kart.piece]);
    int move = (*distance >= pieces[kart.piece].length) - (*distance < -WIDEST_GAP);
    if (move) {
        kart.progress += move;
        kart.piece = (kart.piece + move + piece_count) % piece_count;
        *distance = along(&pieces[kart.piece]);
    }
    return &pieces[kart.piece];
}

static void meet_road(const Piece *piece, float distance) {
    float side = (kart.y - piece->y) * piece->dx - (kart.x - piece->x) * piece->dy;
    float off_centre = __builtin_fabsf(side);
    kart.surface = piece->surface == PAD && off_centre > PAD_HALF_WIDTH ? TARMAC : piece->surface;
    if (off_centre > piece->half_width) {
        float excess = off_centre - (piece->half_width + VERGE);
        if (excess > 0) bounce(piece, side > 0 ? excess : -excess);
        if (kart.surface == TARMAC) kart.surface = GRASS;
    }
    kart.ground = piece->height + piece->slope * distance;
    if (kart.height <= kart.ground) {
        kart.height = kart.ground;
        kart.climb = piece->slope * kart.speed * (kart.ahead_x * piece->dx + kart.ahead_y * piece->dy);
        kart.flying = 0;
    } else if (kart.height > kart.ground + 0.2f) {
        kart.flying = 1;
    }
}

// The time at which the kart crossed the line, which it is now `distance` past.
static int finish_ms(float distance) {
    float share = kart.speed > 0 ? clamp(1 - distance / (kart.speed * TICK_S), 0, 1) : 1;
    return (kart.tick - 1) * 1000 / TICK_RATE + (int)(share * 1000 * TICK_S);
}

EXPORT(step) int step(int steer, int gas, int drift) {
    kart.tick++;
    kart.wheel += (steer * WHEEL_STEPS - kart.wheel) / 6;
    int turn_rate = kart.flying ? 50 : drift ? 160 : 105; // hundredths of a radian a second
    float angle = kart.wheel * turn_rate * (0.01f * TICK_S / FULL / WHEEL_STEPS);
    turn(kart.speed > 7 ? angle : angle * clamp(kart.speed / 7, -1, 1));
    if (!kart.flying) drive(gas, drift);
    kart.climb -= GRAVITY * TICK_S;
    kart.x += (kart.speed * kart.ahead_x - kart.slide * kart.ahead_y) * TICK_S;
    kart.y += (kart.speed * kart.ahead_y + kart.slide * kart.ahead_x) * TICK_S;
    kart.height += kart.climb * TICK_S;

    float distance;
    const Piece *piece = find_piece(&distance);
    meet_road(piece, distance);
    if (kart.progress > kart.best_progress) {
        kart.best_progress = kart.progress;
        kart.checkpoints = kart.progress * SECTORS / piece_count;
    }
    if (kart.progress < kart.best_progress - WRONG_WAY_PIECES) return VOID;
    return kart.progress == piece_count ? finish_ms(distance) : 0;
}
