#include <texfft/fft/planner/passes/tuning.hpp>

namespace texfft::detail {
namespace {

// Where a search on an H100 80GB HBM3 beat the cost model or the rules of rules.hpp. The comment is the entry's time in
// milliseconds for 1 GiB of input, of which a plain copy takes 0.71, unless it says otherwise. An entry without one is
// the next entry's shape without its prefetch, for data that fits L2. Fetching each twiddle is the more accurate, so it
// is chosen wherever it is no slower, on chip or streaming.
constexpr const char* kHopper = R"(
f32 complex rows 2   |  0 | 2 p4 t64 r8                                  # 1.6 us for 16384
f32 complex rows 2   | 20 | 2 p2 t256 r4
f32 complex rows 2   | 22 | 2 p2 t256 r4 ahead4096                       # 24 us for 2^20
f32 complex rows 8   |  0 | 8 p4 t64 r8                                  # 1.5 us for one
f32 complex rows 8   | 19 | 8 p8 t256 r4
f32 complex rows 8   | 22 | 8 p8 t256 r4 ahead4096                       # 0.71
f32 complex rows 9   |  0 | 9 p8 t64 r8                                  # 1.5 us for one
f32 complex rows 9   | 19 | 9 p8 t256 r4                                 # 4.5 us for 2048
f32 complex rows 9   | 22 | 9 p16 t128 r8 ahead4096                      # 24 us for 8192
f32 complex rows 9   | 26 | 9 p16 t128 r8 ahead4096 each                 # 0.71
f32 complex rows 10  | 18 | 10 p16 t64 r8                                # 2.4 us for 256
f32 complex rows 10  | 19 | 10 p16 t128 r8
f32 complex rows 10  | 22 | 10 p16 t128 r8 ahead4096                     # 24 us for 4096
f32 complex rows 10  | 26 | 10 p16 t128 r8 ahead4096 each                # 0.71
f32 complex rows 12  |  0 | 6*6 p8 t64 r1                                # 2.1 us for one
f32 complex rows 12  | 15 | 12 p16 t256 r4 each
f32 complex rows 12  | 22 | 12 p16 t256 r4 ahead4096 each                # 0.71
f32 complex rows 13  |  0 | 6*7 p8 t64 r8                                # 2.3 us for one
f32 complex rows 13  | 19 | 13 p32 t256 r2
f32 complex rows 13  | 22 | 13 p32 t256 r2 ahead8192                     # 0.71
f32 complex rows 15  | 21 | 8*7 p16 t256 r4 ahead4096                    # 0.72
f32 complex rows 16  | 18 | 8 p16 t128 r8; 8 p16 t128 r8                 # 4.7 us for 4
f32 complex rows 16  | 20 | 8 p16 t256 r4; 8 p16 t256 r4                 # 9.4 us for 16
f32 complex rows 16  | 21 | 8*8 p16 t256 r5 ahead5120                    # 0.72
f32 complex rows 17  | 20 | 8 p16 t256 r4; 9 p32 t256 r2                 # 10.5 us for 8
f32 complex rows 17  | 22 | 9*8 p32 t256 r3 ahead8192                    # 0.83
f32 complex rows 18  | 20 | 9 p32 t256 r2; 9 p32 t256 r2                 # 11.7 us for 4
f32 complex rows 18  | 22 | 9>9 p32 t256 r2                              # 0.95
f32 complex rows 19  | 22 | 9>10 p32 t256 r2 lag12288 ahead2048          # 41 us for 8
f32 complex rows 19  | 24 | 9>10 p32 t256 r2 lag9216                     # 1.02
f32 complex rows 20  | 22 | 10>10 p32 t512 r1 lag12288 ahead6144         # 1.11
f32 complex rows 21  | 22 | 11>10 p32 t512 r1 lag20480                   # 1.30
f32 complex rows 22  | 22 | 8*4 p16 t256 r4; 10 p16 t1024 r1             # 56 us for one
f32 complex rows 22  | 23 | 8*4 p16 t256 r4 ahead4096; 10 p16 t1024 r1 ahead4096  # 1.51
f32 complex rows 23  | 23 | 8*4 p16 t256 r4 ahead4096; 7*4 p16 t256 r4 ahead4096  # 1.53
f32 complex rows 24  | 24 | 8*4 p16 t256 r4 ahead4096; 8*4 p16 t256 r4 ahead4096  # 1.56
f32 complex rows 25  | 25 | 9*4 p16 t256 r5 strip64 ahead4096; 8*4 p16 t256 r4 ahead4096  # 1.65
f32 complex rows 26  | 26 | 8>7 p16 t256 r4; 7*4 p16 t256 r4 ahead4096   # 1.80
f32 complex rows 27  | 27 | 8>7 p16 t256 r4; 8*4 p16 t256 r4 ahead4096   # 1.87

f32 in-place rows 18 | 22 | 9>9 p32 t256 r2 ahead2048                    # 1.02
f32 in-place rows 19 | 22 | 9>10 p32 t256 r2 ahead3072                   # 1.10
f32 in-place rows 20 | 22 | 10>10 p32 t512 r1 lag13312 ahead4096 discard # 1.06 on an H200
f32 in-place rows 21 | 22 | 7*4 p16 t256 r4 ahead4096; 10 p16 t1024 r1 ahead4096  # 1.48
f32 in-place rows 26 | 26 | 8*4 p16 t256 r5 ahead4096; 7>7 p16 t256 r4   # 1.81
f32 in-place rows 27 | 27 | 8*4 p16 t256 r4 ahead4096; 7>8 p16 t256 r4   # 1.89

f64 complex rows 1   | 21 | 1 p2 t256 r4                                 # 0.73; a prefetch costs 13%
f64 complex rows 4   | 21 | 4 p2 t128 r8 ahead4096                       # 0.71
f64 complex rows 14  | 20 | 7*7 p16 t128 r4 ahead4096                    # 0.71
f64 complex rows 15  | 20 | 8*7 p16 t128 r5 ahead4096                    # 0.71
f64 complex rows 16  | 21 | 8>8 p16 t128 r4                              # 0.95
f64 complex rows 17  | 21 | 8>9 p16 t256 r2                              # 0.97
f64 complex rows 19  | 21 | 9>10 p16 t256 r2 lag12288 ahead2048          # 1.11
f64 complex rows 20  | 21 | 10>10 p16 t512 r1 lag20480 ahead2048 each    # 1.22
f64 complex rows 21  | 22 | 8*3 p8 t256 r4 ahead4096; 10 p16 t512 r1 ahead4096  # 1.48
f64 complex rows 22  | 22 | 7*4 p16 t128 r4 ahead4096; 7*4 p16 t128 r4 ahead4096  # 1.52
f64 complex rows 23  | 23 | 8*4 p16 t128 r4 ahead4096; 7*4 p16 t128 r4 ahead4096  # 1.54
f64 complex rows 24  | 24 | 8*4 p16 t128 r4 ahead4096; 8*4 p16 t128 r4 ahead4096  # 1.56
f64 complex rows 25  | 25 | 9*4 p16 t128 r4 strip64 ahead4096; 8*4 p16 t128 r4 ahead4096  # 1.73
f64 complex rows 26  | 26 | 8>7 p16 t128 r4; 7*4 p16 t128 r4 ahead4096   # 1.81

# A real transform is named for the complex one of half its length.
f32 r2c rows 5       | 22 | 32/128 t128 r4 ahead4096 coalesce-load coalesce-store  # 0.53 on an H200
f32 r2c rows 7       | 22 | 7 p4 t256 r4 ahead4096                       # 0.71
f32 r2c rows 8       | 22 | 8 p8 t256 r4 ahead4096                       # 0.71
f32 r2c rows 9       | 22 | 9 p16 t128 r8 ahead4096                      # 0.71
f32 r2c rows 10      | 22 | 10 p16 t64 r10 ahead4096                     # 0.53 on an H200
f32 r2c rows 11      | 22 | 11 p16 t128 r5 ahead4096                     # 0.53 on an H200
f32 r2c rows 12      | 22 | 12 p16 t256 r2 ahead4096                     # 0.53 on an H200
f32 r2c rows 13      | 22 | 13 p32 t256 r2 ahead8192                     # 0.53 on an H200
f32 r2c rows 15      | 22 | 8*7 p16 t256 r5 ahead8192                    # 0.79
f32 r2c rows 16      | 22 | 9*7 p32 t256 r3 ahead6144                    # 0.90
f32 r2c rows 17      | 22 | 9*8 p32 t256 r3 ahead8192                    # 1.04
f32 r2c rows 18      | 22 | 10>8 p32 t512 r1 lag6144 ahead4096           # 1.19
f32 r2c rows 19      | 22 | 10>9 p32 t512 r1 ahead4096                   # 1.22
f32 r2c rows 20      | 22 | 8*4 p16 t256 r4 ahead4096; 8 p32 t512 r1 ahead8192  # 1.58
f32 r2c rows 21      | 22 | 9*4 p16 t256 r5 strip64 ahead4096; 8 p32 t512 r1 ahead6144  # 1.65
f32 r2c rows 22      | 26 | 16.16/16>8.16/32 t256 r4 lag9216; 8.16/128 t1024 r1 ahead4096  # 1.77
f32 r2c rows 23      | 26 | 16.16/16>16.16/16 t256 r4; 8.16/128 t1024 r1 ahead4096  # 1.87
f32 c2r rows 5       | 22 | 32/128 t128 r4 ahead4096 coalesce-load coalesce-store  # 0.52 on an H200
f32 c2r rows 8       | 22 | 8 p8 t256 r4                                 # 0.72
f32 c2r rows 9       | 22 | 9 p8 t256 r4 ahead4096                       # 0.52 on an H200
f32 c2r rows 10      | 22 | 10 p16 t64 r10 ahead4096                     # 0.52 on an H200
f32 c2r rows 11      | 22 | 11 p16 t128 r5 ahead4096                     # 0.52 on an H200
f32 c2r rows 12      | 22 | 12 p16 t256 r3 ahead8192                     # 0.71
f32 c2r rows 13      | 22 | 32.8.32/1 t256 r2 ahead4096 coalesce-load    # 0.72
f32 c2r rows 14      | 22 | 7*7 p16 t128 r8 ahead8192                    # 0.74
f32 c2r rows 15      | 22 | 7*8 p16 t128 r8 ahead8192                    # 0.77
f32 c2r rows 16      | 22 | 8*8 p16 t256 r5 ahead8192                    # 0.91
f32 c2r rows 17      | 22 | 8>9 p32 t256 r2 lag6144                      # 1.26
f32 c2r rows 18      | 22 | 9>9 p32 t256 r2 lag6144                      # 1.32
f32 c2r rows 19      | 22 | 9>10 p32 t256 r2 lag6144                     # 1.51
f64 c2r rows 7       | 21 | 7 p4 t256 r4 ahead4096                       # 0.71
f64 c2r rows 8       | 21 | 8 p4 t256 r4 ahead4096                       # 0.71
f64 c2r rows 9       | 21 | 9 p4 t256 r4 ahead4096                       # 0.71
f64 c2r rows 10      | 21 | 10 p4 t256 r4 ahead4096                      # 0.71
f64 c2r rows 11      | 21 | 11 p8 t256 r3 ahead8192                      # 0.71
f64 c2r rows 13      | 21 | 7*6 p16 t64 r8 ahead8192                     # 0.74

# Planes. An axis that is planned alone is timed with the rows before it.
f32 complex rows 7 + complex columns 7   | 22 | 7*7 p16 t1024 r1 ahead8192    # 0.73
f32 complex rows 8 + complex columns 8   | 22 | 8*8 p16 t256 r5 ahead4096     # 0.73
f32 complex rows 10 + complex columns 10 | 22 | 10>10 p32 t256 r2 lag16384    # 1.09
f32 r2c rows 9 + complex columns 10      | 22 | 9>10 p32 t256 r2 lag10240     # 1.28
f32 r2c rows 10 + complex columns 11     | 22 | 10>11 p32 t512 r1 lag20480    # 1.50
f32 complex columns 10 + c2r rows 9      | 22 | 10>9 p32 t512 r1 ahead4096    # 1.44
f32 complex columns 11 + c2r rows 10     | 22 | 32.2.32/8>32.32/16 t512 r1 ahead4096  # 1.72
f64 complex columns 10 + c2r rows 9      | 21 | 10>9 p16 t512 r1 lag6144 ahead4096  # 1.59
f32 complex columns 11                   | 22 | 7*4 p16 t256 r4 ahead4096     # 1.47
f32 complex columns 12                   | 22 | 8*4 p16 t256 r4 ahead4096     # 1.61 in a real plane
f32 complex columns 13                   | 22 | 8*5 p32 t256 r3 ahead4096     # 1.64

# Common lengths for which the cost model misses the fastest method that was measured.
f32 complex rows n100      | 22 | 4.25/24 t96 r6 ahead4096 coalesce-store        # 0.71
f32 complex rows n243      | 22 | 9.9.3/6 t192 r8                                # 0.72
f32 complex rows n600      | 22 | 20/60*30/40 t64 r10 ahead4096                  # 0.72
f32 complex rows n1200     | 22 | 5.15.16/4 t320 r3 ahead4096 coalesce-store     # 0.72
f32 complex rows n3000     | 22 | 10.10.10.3/2 t608 r2 ahead4096                 # 0.71
f32 complex rows n20000    | 22 | 20.5/200*10.20/100 t1024 r1 ahead4096          # 0.76
f32 complex rows n44100    | 22 | 14.14/15*15.15/14 t224 r5 ahead4096            # 0.94
f32 complex rows n1000000  | 24 | 25.8.5/8>25.8.5/8 t320 r2 lag12288             # 1.30
f32 complex rows n22100    | 25 | 13.20/8*5.17/24 t128 r6 ahead4096              # 0.97
f32 complex rows n100000   | 25 | 16.25/20>10.25/32 t320 r2                      # 1.08
f32 complex columns n1002  | 25 | 3.167(16x21).2/8 t1024 r1 ahead4096            # 0.38 for 61 x 1002 x 503
f32 odd-c2r rows n127      | 23 | 127(7x9)/16 t128 r8 ahead4096                  # 0.95
f32 r2c rows n480          | 22 | 15.2/32*16/60 t64 r16 ahead4096 each           # 0.72
f32 r2c rows n960          | 25 | 32.30/4 t128 r5 ahead4096                      # 0.72
f32 r2c rows n22050        | 23 | 15.15/13*14.7/30 t224 r5                       # 1.06
f32 r2c rows n24000        | 22 | 8.24/32*5.25/48 t256 r3 ahead4096              # 1.03
f32 r2c rows n240000       | 25 | 32.25/10>10.30/28 t320 r2 lag9216              # 1.44
f32 r2c rows n1323000      | 24 | 8.15/64>15.21/24 t512 r2 lag12288 strip280; 5.7/256 t768 r1 ahead4096  # 1.84
f32 c2r rows n24000        | 22 | 8.24/32*5.25/48 t256 r3 ahead4096              # 1.01
f32 complex rows n257 + complex columns n257   | 25 | 257(16x16)/20>257(16x16)/20 t320 r3  # 1.47
f32 complex rows n368 + complex columns n640   | 25 | 16.23/12>4.10.16/8 t192 r3 lag9216   # 1.03
f32 complex rows n1000 + complex columns n1000 | 25 | 10.10.10/4>10.10.10/4 t416 r3 lag15360 coalesce-store  # 1.20
f32 r2c rows n960 + complex columns n1080      | 25 | 30.32/8>6.6.30/8 t288 r2 lag15360    # 1.33
f32 complex columns n360 + c2r rows n180       | 25 | 18.20/24>9.20/48 t480 r2 coalesce-load coalesce-store  # 1.45
f32 complex columns n1080 + c2r rows n960      | 25 | 9.4.30/8>30.32/10 t320 r2 lag15360   # 1.53
f32 r2c rows n80 + complex columns n160 | 21 | 20.4/16 t64 r12 coalesce-store; 20.8/27 t224 r4  # 32 us for 160^3 on an H200
f32 r2c rows n80 + complex columns n160 | 22 | 4.20/160*8.20/81 t672 r1 ahead4096  # the model's choice
f32 complex columns n192 + complex columns n192 + c2r rows n96 | 22 | 8.24/48>8.24/48 t384 r2 lag24576 strip776; 6.8.2/40 t640 r2 ahead4096  # 59 us for one
f32 complex columns n192 + complex columns n192 + c2r rows n96 | 23 | 8.24/48 t384 r2 ahead4096; 8.24/40>24.4/96 t384 r2 coalesce-store  # the model's choice

# Fused work. The comments are the times of the benchmark's jobs.
f32 narrow complex rows 12    | 22 | 12 p16 t256 r5 ahead4096            # 0.72 for 1 GiB of fp16
f32 narrow complex rows 16    | 22 | 8*8 p32 t128 r6 ahead4096           # 1.24
f32 narrow complex rows 20    | 22 | 10>10 p32 t512 r1 lag14336 ahead4096 discard  # 1.80 on an H200
f32 windowed r2c rows n200    | 22 | 10.10.2/8 t160 r6 ahead4096         # 0.165
f32 windowed r2c rows 8       | 22 | 8 p16 t128 r5 ahead4096             # 0.174 on an H200, with a hop of 128
f32 windowed r2c rows 9       | 22 | 9 p16 t128 r6 ahead4096             # 0.218
f32 summed r2c rows 7         | 22 | 7 p16 t64 r10 ahead4096             # 0.425
f32 summed c2r rows 9         | 22 | 9 p16 t64 r10 ahead4096             # 0.284
f32 summed complex rows 12    | 22 | 12 p32 t128 r3 ahead4096            # 0.387
f32 trigonometric r2c rows 9  | 22 | 9 p16 t128 r6 ahead4096             # 0.71
f32 trigonometric c2r rows 9  | 22 | 9 p8 t128 r8 ahead4096 coalesce-store  # 0.73
f32 trigonometric complex rows 9  | 22 | 9 p8 t128 r8 ahead4096 coalesce-store  # 0.71
f32 trigonometric c2r rows 8 + c2r columns 8 | 22 | 8>8 p16 t256 r2 coalesce-store  # 1.41
f32 trigonometric r2c rows 8 + r2c columns 8 | 22 | 8>8 p16 t256 r4      # 1.10
f32 trigonometric r2c rows 5 + r2c columns 5 | 22 | 5*5 p8 t256 r2 ahead4096  # 0.89 on an H200
f32 trigonometric r2c rows 2 + r2c columns 2 | 22 | 2*2 p4 t256 r6       # 0.75
f32 operator complex rows 8 + complex columns 8 + complex rows 8 | 22 | 8*8*8 p16 t256 r5 ahead4096  # 1.36
f32 causal 8                  | 22 | 8 p16 t64 r14 ahead4096             # 0.143 on an H200
f32 causal 9                  | 22 | 9 p32 t128 r4 ahead4096             # as for 10: two exchanges fewer than with p16
f32 causal 10                 | 22 | 10 p32 t128 r4                      # 0.191
f32 causal 12                 | 22 | 12 p16 t256 r4                      # 0.248
f32 causal 15                 | 22 | 7*8*7 p16 t128 r8 ahead4096         # 0.558

# Round trips, named for the padded length or the tile.
f32 conv 10          | 22 | 10 p16 t128 r6 ahead4096                     # as for 11
f32 conv 11          | 22 | 11 p16 t128 r6 ahead4096                     # 0.71 with 257 taps
f32 conv 12          | 22 | 12 p16 t256 r3 ahead4096                     # 0.81 with 1025 taps
f32 conv 13          | 22 | 13 p32 t256 r2 ahead8192                     # 0.83 with 1025 taps
f32 conv 18          | 22 | 7>11>7 p16 t256 r3 lag6144                   # 1.83 with 65537 real taps
f32 conv 19          | 22 | 7>12>7 p16 t256 r3 lag6144                   # 2.04 with those
f32 conv 5x6         | 23 | 11 p16 t128 r6 ahead4096                     # as for 6x5
f32 conv 6x5         | 23 | 11 p16 t128 r6 ahead4096                     # 0.066 for 4096^2 and 15^2
f32 conv 6x6         | 23 | 12 p16 t256 r4                               # 0.070 for those
f32 conv 6x7         | 23 | 13 p32 t256 r2 ahead8192                     # as for 7x6
f32 conv 7x6         | 23 | 13 p32 t256 r2 ahead8192                     # 0.32 for 8192^2 and 31^2
f32 conv 8x8         |  0 | 8*8*8 p16 t256 r4                            # 0.18 for 4096^2 and 63^2
f32 conv 10x10       | 22 | 10>10>10 p32 t256 r2 lag10240                # 1.03 for 8192^2 and 255^2
)";

}  // namespace

const Tuning& built_in_tuning(int architecture) {
  static const Tuning hopper = parse_tuning(kHopper);
  static const Tuning none;
  return architecture == 90 ? hopper : none;
}

}  // namespace texfft::detail
