// Turns the text of a track into a road of short, straight pieces. Lengths are metres.

#define EXPORT(name) __attribute__((export_name(#name)))

enum { MOST_BYTES = 8192, MOST_POINTS = 64, PIECES_PER_POINT = 12, RAMP_PIECES = 3 };
enum { X, Y, HEIGHT, HALF_WIDTH, FEATURE, COLUMNS };
enum { TARMAC, PAD, RAMP, WATER, GRASS };
static const float RAMP_SLOPE = 0.2f;

// The page draws these, so page/memory.js has the same fields.
typedef struct {
    float x, y, height, half_width, dx, dy, length, slope;
    int surface;
} Piece;

static char text[MOST_BYTES + 1];
static Piece pieces[MOST_POINTS * PIECES_PER_POINT];
static int piece_count;

// An address outside the memory makes the host reject the lap.
EXPORT(track) char *track(int size) { return size <= MOST_BYTES ? text : (char *)-1; }
EXPORT(road) Piece *road(void) { return pieces; }
EXPORT(road_size) int road_size(void) { return piece_count; }

static int is_digit(char letter) { return letter >= '0' && letter <= '9'; }

// Returns how many points the text has.
static int read_points(float points[][COLUMNS]) {
    int count = 0;
    for (const char *at = text; *at && count < MOST_POINTS * COLUMNS;) {
        if (*at == '#') {
            while (*at && *at != '\n') at++;
        } else if (is_digit(*at)) {
            float sign = at > text && at[-1] == '-' ? -1 : 1, value = 0;
            while (is_digit(*at)) value = value * 10 + (*at++ - '0');
            points[count / COLUMNS][count % COLUMNS] = sign * value;
            count++;
        } else {
            at++;
        }
    }
    return count / COLUMNS;
}

// A Catmull-Rom spline, from b where t is 0 to c where it is 1.
static float spline(float a, float b, float c, float d, float t) {
    return b + 0.5f * t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)));
}

static int surface_of(int feature, int piece) {
    if (feature == PAD && piece < 2) return PAD;
    if (feature == RAMP && piece >= PIECES_PER_POINT - RAMP_PIECES) return RAMP;
    return feature == WATER && piece < PIECES_PER_POINT / 2 ? WATER : TARMAC;
}

static void build_road(void) {
    float points[MOST_POINTS][COLUMNS];
    int count = read_points(points);
    piece_count = 0;
    for (int point = 0; point < count; point++) {
        float *a = points[(point + count - 1) % count], *b = points[point];
        float *c = points[(point + 1) % count], *d = points[(point + 2) % count];
        for (int n = 0; n < PIECES_PER_POINT; n++) {
            Piece *piece = &pieces[piece_count++];
            float t = n * (1.0f / PIECES_PER_POINT), height = spline(a[HEIGHT], b[HEIGHT], c[HEIGHT], d[HEIGHT], t);
            piece->x = spline(a[X], b[X], c[X], d[X], t);
            piece->y = spline(a[Y], b[Y], c[Y], d[Y], t);
            piece->height = height > 0 ? height : 0;
            piece->half_width = b[HALF_WIDTH] + t * (c[HALF_WIDTH] - b[HALF_WIDTH]);
            piece->surface = surface_of(b[FEATURE], n);
        }
    }
    float lift = 0;
    for (int n = 0; n < piece_count; n++) {
        Piece *piece = &pieces[n], *next = &pieces[n + 1 < piece_count ? n + 1 : 0];
        float dx = next->x - piece->x, dy = next->y - piece->y;
        piece->length = __builtin_sqrtf(dx * dx + dy * dy);
        piece->dx = dx / piece->length;
        piece->dy = dy / piece->length;
        piece->slope = (next->height - piece->height) / piece->length;
        if (piece->surface == RAMP) {
            piece->height += lift;
            piece->slope += RAMP_SLOPE;
            lift += RAMP_SLOPE * piece->length;
        } else {
            lift = 0;
        }
    }
}
