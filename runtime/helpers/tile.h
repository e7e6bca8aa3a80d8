// Copies between a shared tile and pitched memory, shared out among `threads`.
template <class T>
constexpr int okl_tile_run = sizeof(T) < 16 && 16 % sizeof(T) == 0 ? 16 / sizeof(T) : 1;

template <bool loads, class T, int height, int width>
__device__ inline void okl_move_tile(T (&tile)[height][width], char *memory, long long pitch,
                                     long long rows, long long columns, T fill, int rank,
                                     int threads)
{
    constexpr int run = okl_tile_run<T>, runs = width / run;
    int done = 0;
    if constexpr (run > 1 && runs > 0) {
        if (((long long)memory | pitch) % 16 == 0 && rows >= height && columns >= runs * run) {
            done = runs * run;
            constexpr int batch = 4; // loads on their way at once
            for (int first = rank; first < height * runs; first += batch * threads) {
                T values[batch][run];
#pragma unroll
                for (int pass = 0; pass < 2 * batch; ++pass) {
                    const int at = first + pass % batch * threads, row = at / runs,
                              column = at % runs * run;
                    if (at >= height * runs)
                        continue;
                    T *held = values[pass % batch], *far = (T *)(memory + row * pitch) + column,
                      *near = &tile[row][column];
                    const bool reads = pass < batch, is_far = reads == loads;
                    if (is_far || (width % run == 0 && (long long)tile % 16 == 0)) {
                        if (reads)
                            okl_load_run<run>(held, is_far ? far : near);
                        else
                            okl_store_run<run>(is_far ? far : near, held);
                    } else {
#pragma unroll
                        for (int i = 0; i < run; ++i)
                            (reads ? held : near)[i] = (reads ? near : held)[i];
                    }
                }
            }
        }
    }
    for (int at = rank; at < height * (width - done); at += threads) {
        const int row = at / (width - done), column = done + at % (width - done);
        T *far = (T *)(memory + row * pitch) + column;
        const bool is_inside = row < rows && column < columns;
        if (loads)
            tile[row][column] = is_inside ? *far : fill;
        else if (is_inside)
            *far = tile[row][column];
    }
}

template <class T, int height, int width, class Fill>
__device__ inline void okl_load_tile(T (&tile)[height][width], const T *memory, long long pitch,
                                     long long rows, long long columns, Fill fill, int rank,
                                     int threads)
{
    okl_move_tile<true, T>(tile, (char *)memory, pitch, rows, columns, fill, rank, threads);
}

template <class T, int height, int width>
__device__ inline void okl_store_tile(T (&tile)[height][width], T *memory, long long pitch,
                                      long long rows, long long columns, int rank, int threads)
{
    okl_move_tile<false, T>(tile, (char *)memory, pitch, rows, columns, T(), rank, threads);
}
