/* choose.h: a small cost model over a nest's profile. It never looks at names, and in doubt it
 * stays direct. */
#ifndef OKLC_LAYOUT_CHOOSE_H
#define OKLC_LAYOUT_CHOOSE_H
#include "layout/profile.h"

typedef struct {
    Layout layout;
    const char *reason; /* in the user's words */
} Choice;

Choice choose_layout(const Nest *nest, const Profile *profile);
/* The layouts worth timing, the chosen one first. Some may turn out not to suit the nest. */
LayoutList candidate_layouts(const Nest *nest, const Profile *profile);
/* The same threads and iterations for data that is not aligned: runs become repeats. */
Layout without_runs(Layout layout);

#endif
