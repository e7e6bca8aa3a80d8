/* heat_mpi.c: a 2D heat solve with a band of rows and a device for each rank. Only rank 0 compiles.
 * It also solves the whole plate alone, for comparison. */
#include "sample.h"

#include <mpi.h>
#include <string.h>

enum { WIDTH = 130, HEIGHT = 120, STEPS = 100, ROW_BYTES = WIDTH * sizeof(double) };

static oklc_device *open_own_device(const char *name)
{
    MPI_Comm node;
    int place;
    char numbered[32] = "cpu";
    oklc_device *device;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &place);
    MPI_Comm_free(&node);
    if (!name && oklc_gpu_count())
        snprintf(numbered, sizeof numbered, "cuda:%d", place % oklc_gpu_count());
    must(oklc_device_open(name ? name : numbered, &device));
    return device;
}

static oklc_kernel *share_kernel(oklc_device *device, int rank)
{
    void *bundle = NULL;
    size_t size = 0;
    oklc_kernel *kernel;
    if (rank == 0)
        must(oklc_bundle_compile(oklc_device_architecture(device),
                                 &(oklc_source){.path = "heat.okl"}, &bundle, &size));
    MPI_Bcast(&size, sizeof size, MPI_BYTE, 0, MPI_COMM_WORLD);
    if (rank != 0)
        bundle = malloc(size + 1);
    MPI_Bcast(bundle, (int)size, MPI_BYTE, 0, MPI_COMM_WORLD);
    must(oklc_bundle_load(device, bundle, size, NULL, &kernel));
    free(bundle);
    return kernel;
}

/* Through the host, so that any MPI serves. */
static void pass_row(oklc_device *device, MPI_Comm team, const double *edge, int to, double *halo,
                     int from)
{
    double row[WIDTH];
    must(oklc_copy(device, row, edge, ROW_BYTES));
    MPI_Sendrecv_replace(row, WIDTH, MPI_DOUBLE, to, 0, from, 0, team, MPI_STATUS_IGNORE);
    if (from != MPI_PROC_NULL)
        must(oklc_copy(device, halo, row, ROW_BYTES));
}

/* Every rank of the team ends with the whole plate. */
static void solve(oklc_device *device, oklc_kernel *heat, MPI_Comm team,
                  double plate[HEIGHT + 2][WIDTH])
{
    int rank, ranks;
    MPI_Comm_rank(team, &rank);
    MPI_Comm_size(team, &ranks);
    int first = HEIGHT * rank / ranks, rows = HEIGHT * (rank + 1) / ranks - first;
    int above = rank ? rank - 1 : MPI_PROC_NULL,
        below = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;
    for (int y = 0; y < HEIGHT + 2; ++y)
        for (int x = 0; x < WIDTH; ++x)
            plate[y][x] = (x / 10 + y / 7) % 3;
    size_t bytes = (size_t)(rows + 2) * ROW_BYTES;
    double *bands[] = {upload(device, plate[first], bytes), upload(device, plate[first], bytes)};
    for (int step = 0; step < STEPS; ++step) {
        double *next = bands[1 - step % 2];
        must(oklc_launch(heat, WIDTH, rows, bands[step % 2], next));
        pass_row(device, team, next + WIDTH, above, next + (rows + 1) * WIDTH, below);
        pass_row(device, team, next + rows * WIDTH, below, next, above);
    }
    memset(plate, 0, (size_t)(HEIGHT + 2) * ROW_BYTES);
    must(oklc_copy(device, plate[first + 1], bands[STEPS % 2] + WIDTH, (size_t)rows * ROW_BYTES));
    MPI_Allreduce(MPI_IN_PLACE, plate, (HEIGHT + 2) * WIDTH, MPI_DOUBLE, MPI_SUM, team);
}

int main(int argc, char **argv)
{
    static double together[HEIGHT + 2][WIDTH], alone[HEIGHT + 2][WIDTH];
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    oklc_device *device = open_own_device(argc > 1 ? argv[1] : NULL);
    oklc_kernel *heat = share_kernel(device, rank);
    solve(device, heat, MPI_COMM_WORLD, together);
    if (rank == 0)
        solve(device, heat, MPI_COMM_SELF, alone);
    MPI_Finalize();
    if (rank != 0) {
        oklc_device_close(device);
        return EXIT_SUCCESS;
    }
    int is_right = alone[HEIGHT / 2][WIDTH / 2] > 0;
    for (int y = 1; y <= HEIGHT; ++y)
        for (int x = 0; x < WIDTH; ++x)
            is_right &= together[y][x] == alone[y][x];
    return conclude(device, "a heat solve across ranks", is_right);
}
