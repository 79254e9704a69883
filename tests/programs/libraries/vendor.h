/* A library that the tests install, stripped, as a package manager would. */
#ifndef VENDOR_H
#define VENDOR_H

struct stream {
    void *state;
};

/* These lose blocks of their own. */
void vendor_init(int blocks);
void vendor_tick(void);
void vendor_draw(const char *text);
void vendor_rebuild_tables(int blocks);
void vendor_work_in_background(int blocks);

/* These lose nothing, but the scan cannot see that. */
void vendor_load_driver(const char *path);
void vendor_load_table(const char *name);

/* These hand a block out. */
void *vendor_session_init(void);
void vendor_stream_init(struct stream *stream);
void *vendor_create(void);
void vendor_name(int number, char **name);

/* The driver loses a block, beside the window that is handed out. */
void *vendor_open_window(const char *driver_path);
void vendor_close_window(void *window);

/* These hand out a block of the driver's, and fill a cache. The codec is another such module. */
void *vendor_load_image(const char *driver_path);
void *vendor_load_sound(const char *driver_path, const char *codec_path);
void vendor_close_cache(void);

void vendor_call_back(void (*callback)(void));

#endif
