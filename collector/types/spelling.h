/* Type names as programmers write them. */
#ifndef COLLECTOR_TYPES_SPELLING_H
#define COLLECTOR_TYPES_SPELLING_H

/*
 * A new string without inline namespaces and default template arguments, and the same for each
 * compiler: "std::map<std::string, Mesh*>". NULL gives NULL.
 */
char *readable_type_name(const char *name);

#endif
