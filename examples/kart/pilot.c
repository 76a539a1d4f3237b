// A bot that drives the kart, for the reference laps, the tests and the bench. pilot.py runs it.

#include "kart.c"

enum { MOST_RUNS = 8000 };
static int runs[MOST_RUNS][4], run_count;
static unsigned long long chance;

// From -1 to 1.
static float random_share(void) {
    chance = chance * 6364136223846793005ull + 1442695040888963407ull;
    return (int)(chance >> 32) / 2147483648.0f;
}

static const Piece *piece_ahead(int count) { return &pieces[(kart.piece + count) % piece_count]; }

// The sine of the road's turn between two pieces ahead.
static float bend(int from, int to) {
    return piece_ahead(from)->dx * piece_ahead(to)->dy - piece_ahead(from)->dy * piece_ahead(to)->dx;
}

EXPORT(runs) void *recording(void) { return runs; }
EXPORT(run_count) int recording_size(void) { return run_count; }

// Call it once on an instance. Returns what `step` last did. Skill is from 0 to 1.
EXPORT(drive) int drive_lap(long long seed, float skill) {
    start(0);
    chance = seed;
    float wander = 0;
    int result = 0;
    while (!result && run_count < MOST_RUNS) {
        wander = 0.98f * wander + (0.45f - 0.25f * skill) * random_share();
        const Piece *target = piece_ahead(5);
        float side = clamp(wander + 3 * skill * bend(1, 9), -5, 5);
        float dx = target->x - side * target->dy - kart.x, dy = target->y + side * target->dx - kart.y;
        float off_course = (dy * kart.ahead_x - dx * kart.ahead_y) / __builtin_sqrtf(dx * dx + dy * dy);

        int *run = runs[run_count++];
        run[0] = 3 + 2 * random_share();
        run[1] = FULL * clamp(2.6f * off_course + 0.012f * kart.slide + 0.08f * random_share(), -1, 1);
        run[2] = FULL * clamp(0.84f + 0.22f * skill + 0.06f * random_share(), 0, 1);
        run[3] = kart.charge < MOST_CHARGE && __builtin_fabsf(bend(1, 6)) > 1 - 0.75f * skill;
        for (int held = 0; held < run[0] && !result; held++) result = step(run[1], run[2], run[3]);
    }
    return result;
}
