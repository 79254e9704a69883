/* The mistakes that users of GStreamer make, on a pipeline with two streaming threads. */
#include "scenario.h"

#include <gst/gst.h>

static GstBuffer *last_frame;

static GstPadProbeReturn on_buffer(GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
    (void)pad, (void)unused;
    if (last_frame && !makes("buffer"))
        gst_buffer_unref(last_frame);
    last_frame = gst_buffer_ref(GST_PAD_PROBE_INFO_BUFFER(info)); /* leak: buffer */
    return GST_PAD_PROBE_OK;
}

static void watch_frames(GstElement *pipeline)
{
    GstElement *sink = gst_bin_get_by_name(GST_BIN(pipeline), "sink"); /* leak: element */
    GstPad *pad = gst_element_get_static_pad(sink, "sink");            /* leak: pad */
    gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_BUFFER, on_buffer, NULL, NULL);
    if (!makes("pad"))
        gst_object_unref(pad);
    if (!makes("element"))
        gst_object_unref(sink);
}

static GstElement *add(GstElement *pipeline, const char *factory, const char *name)
{
    GstElement *element = gst_element_factory_make(factory, name);
    REQUIRE(element && gst_bin_add(GST_BIN(pipeline), element));
    return element;
}

static void fill(GstElement *pipeline)
{
    GstElement *source = add(pipeline, "fakesrc", NULL), *queue = add(pipeline, "queue", NULL);
    GstElement *filter = add(pipeline, "capsfilter", NULL),
               *sink = add(pipeline, "fakesink", "sink");
    g_object_set(source, "num-buffers", 5, "sizetype", 2, NULL);
    GstCaps *caps = gst_caps_from_string("application/x-level"); /* leak: caps */
    g_object_set(filter, "caps", caps, NULL);
    if (!makes("caps"))
        gst_caps_unref(caps);
    REQUIRE(gst_element_link_many(source, filter, queue, sink, NULL));
}

static void wait_for_end(GstElement *pipeline)
{
    const GstMessageType ends = GST_MESSAGE_EOS | GST_MESSAGE_ERROR;
    GstBus *bus = gst_element_get_bus(pipeline); /* leak: bus */
    GstMessage *end =
        gst_bus_timed_pop_filtered(bus, GST_CLOCK_TIME_NONE, ends); /* leak: message */
    REQUIRE(GST_MESSAGE_TYPE(end) == GST_MESSAGE_EOS);
    if (!makes("message"))
        gst_message_unref(end);
    if (!makes("bus"))
        gst_object_unref(bus);
}

static void play(void)
{
    GstElement *pipeline = gst_pipeline_new(NULL); /* leak: pipeline */
    fill(pipeline);
    watch_frames(pipeline);
    gst_element_set_state(pipeline, GST_STATE_PLAYING);
    wait_for_end(pipeline);
    gst_element_set_state(pipeline, GST_STATE_NULL);
    gst_clear_buffer(&last_frame);
    if (!makes("pipeline"))
        gst_object_unref(pipeline);
}

static void use_pool(void)
{
    GstBufferPool *pool = gst_buffer_pool_new();
    GstStructure *config = gst_buffer_pool_get_config(pool);
    gst_buffer_pool_config_set_params(config, NULL, 4096, 2, 0);
    REQUIRE(gst_buffer_pool_set_config(pool, config) && gst_buffer_pool_set_active(pool, TRUE));
    for (int i = 0; i < 8; i++) {
        GstBuffer *buffer = NULL;
        gst_buffer_pool_acquire_buffer(pool, &buffer, NULL); /* leak: pooled */
        if (!makes("pooled") || i != 5)
            gst_buffer_unref(buffer);
    }
    gst_buffer_pool_set_active(pool, FALSE);
    gst_object_unref(pool);
}

static void check_plugin(void)
{
    GstElementFactory *factory = gst_element_factory_find("tee"); /* leak: factory */
    REQUIRE(factory);
    if (!makes("factory"))
        gst_object_unref(factory);
}

int main(int argc, char **argv)
{
    choose_mistake(argc, argv);
    gst_init(NULL, NULL);
    for (int level = 0; level < LEVELS; level++) {
        check_plugin();
        play();
        use_pool();
    }
    return 0;
}
