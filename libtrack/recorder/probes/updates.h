/* What runs at an instruction that may change a count. Only x86-64 code is patched for that. */
#ifndef RECORDER_PROBES_UPDATES_H
#define RECORDER_PROBES_UPDATES_H

/* Called from a stub that has stepped over the red zone. It keeps every register and the flags. */
void update_entry(void);

#endif
