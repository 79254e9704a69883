/* C++'s operator new and operator delete, in all their forms. */
#ifndef RECORDER_OPERATORS_H
#define RECORDER_OPERATORS_H

/* Decides, at start-up, which forms we perform and which we only pass on. */
void operators_resolve(void);

/* Instead, for `track attach`. */
void operators_detour(void);

#endif
