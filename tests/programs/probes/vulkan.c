/* The mistakes that users of Vulkan make, through the loader and straight to the driver. */
#include "scenario.h"

#include <vulkan/vulkan.h>

static VkDevice device;
static PFN_vkCreateImage create_image;
static PFN_vkAllocateMemory allocate_memory;

static bool leaks(const char *name)
{
    return makes(name) || makes("all");
}

static void open_device(VkInstance instance)
{
    uint32_t count = 1;
    VkPhysicalDevice physical;
    REQUIRE(vkEnumeratePhysicalDevices(instance, &count, &physical) >= 0 && count);
    const float priority = 1;
    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueCount = 1,
                                     .pQueuePriorities = &priority};
    VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue};
    REQUIRE(vkCreateDevice(physical, &info, NULL, &device) == VK_SUCCESS);
    PFN_vkGetDeviceProcAddr look_up =
        (PFN_vkGetDeviceProcAddr)vkGetInstanceProcAddr(instance, "vkGetDeviceProcAddr");
    create_image = (PFN_vkCreateImage)look_up(device, "vkCreateImage");
    allocate_memory = (PFN_vkAllocateMemory)vkGetInstanceProcAddr(instance, "vkAllocateMemory");
}

static void upload_mesh(void)
{
    VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                               .size = 4096,
                               .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT};
    VkMemoryAllocateInfo size = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                 .allocationSize = 65536};
    VkBuffer staging;
    VkDeviceMemory memory;
    REQUIRE(vkCreateBuffer(device, &info, NULL, &staging) == VK_SUCCESS); /* leak: buffer */
    REQUIRE(allocate_memory(device, &size, NULL, &memory) == VK_SUCCESS); /* leak: memory */
    REQUIRE(vkBindBufferMemory(device, staging, memory, 0) == VK_SUCCESS);
    if (!leaks("buffer"))
        vkDestroyBuffer(device, staging, NULL);
    if (!leaks("memory"))
        vkFreeMemory(device, memory, NULL);
}

static void make_target(void)
{
    VkImageCreateInfo info = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                              .imageType = VK_IMAGE_TYPE_2D,
                              .format = VK_FORMAT_R16G16B16A16_SFLOAT,
                              .extent = {128, 64, 1},
                              .mipLevels = 1,
                              .arrayLayers = 2,
                              .samples = VK_SAMPLE_COUNT_1_BIT,
                              .usage = VK_IMAGE_USAGE_SAMPLED_BIT};
    VkImage image;
    REQUIRE(create_image(device, &info, NULL, &image) == VK_SUCCESS); /* leak: image */
    vkDestroyImage(device, leaks("image") ? VK_NULL_HANDLE : image, NULL);
}

/* `type` is the end of the name of its sType. */
#define CREATE(kind, type, handle, ...)                                                       \
    REQUIRE(vkCreate##kind(device,                                                            \
                           &(Vk##kind##CreateInfo){                                           \
                               .sType = VK_STRUCTURE_TYPE_##type##_CREATE_INFO, __VA_ARGS__}, \
                           NULL, handle) == VK_SUCCESS)

static void make_small_objects(void)
{
    VkFence fence;
    VkSampler sampler;
    VkPipelineLayout layout;
    CREATE(Fence, FENCE, &fence);                     /* leak: fence */
    CREATE(Sampler, SAMPLER, &sampler);               /* leak: sampler */
    CREATE(PipelineLayout, PIPELINE_LAYOUT, &layout); /* leak: layout */
    if (leaks("small"))
        return;
    vkDestroyFence(device, fence, NULL);
    vkDestroySampler(device, sampler, NULL);
    vkDestroyPipelineLayout(device, layout, NULL);
}

static void allocate_commands(VkCommandPool pool, VkCommandBuffer buffers[2])
{
    VkCommandBufferAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                        .commandPool = pool,
                                        .commandBufferCount = 2};
    REQUIRE(vkAllocateCommandBuffers(device, &info, buffers) == VK_SUCCESS);
}

static void record_commands(VkCommandPool lasting)
{
    VkCommandPool passing;
    VkCommandBuffer buffers[2];
    CREATE(CommandPool, COMMAND_POOL, &passing); /* leak: pool */
    allocate_commands(passing, buffers);
    vkDestroyCommandPool(device, leaks("pool") ? VK_NULL_HANDLE : passing, NULL);
    allocate_commands(lasting, buffers); /* leak: commands */
    vkFreeCommandBuffers(device, lasting, makes("commands") ? 1 : 2, buffers);
}

static void use_descriptors(VkDescriptorPool pool)
{
    VkDescriptorSetLayout layout;
    VkDescriptorSet set;
    CREATE(DescriptorSetLayout, DESCRIPTOR_SET_LAYOUT, &layout);
    VkDescriptorSetAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                        .descriptorPool = pool,
                                        .descriptorSetCount = 1,
                                        .pSetLayouts = &layout};
    vkResetDescriptorPool(device, pool, 0);
    REQUIRE(vkAllocateDescriptorSets(device, &info, &set) == VK_SUCCESS);
    vkDestroyDescriptorSetLayout(device, layout, NULL);
}

int main(int argc, char **argv)
{
    choose_mistake(argc, argv);
    VkInstance instance;
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO};
    REQUIRE(vkCreateInstance(&info, NULL, &instance) == VK_SUCCESS);
    open_device(instance);
    VkCommandPool commands;
    VkDescriptorPool descriptors;
    CREATE(CommandPool, COMMAND_POOL, &commands);
    CREATE(DescriptorPool, DESCRIPTOR_POOL, &descriptors, .maxSets = 1);
    for (int level = 0; level < LEVELS; level++) {
        upload_mesh();
        make_target();
        make_small_objects();
        record_commands(commands);
        use_descriptors(descriptors);
    }
    vkDestroyDescriptorPool(device, descriptors, NULL);
    vkDestroyCommandPool(device, commands, NULL);
    vkDestroyDevice(device, NULL);
    vkDestroyInstance(instance, NULL);
    return 0;
}
