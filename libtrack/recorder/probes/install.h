/* Keeps the hooks in step with the loaded modules. */
#ifndef RECORDER_PROBES_INSTALL_H
#define RECORDER_PROBES_INSTALL_H

/* At start-up, or under the loader's lock before the new modules' code has run. Keeps errno. */
void install_changes(void);

#endif
