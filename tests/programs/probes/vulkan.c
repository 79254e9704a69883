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

int main(int argc, char **argv)
{
    choose_mistake(argc, argv);
    VkInstance instance;
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO};
    REQUIRE(vkCreateInstance(&info, NULL, &instance) == VK_SUCCESS);
    open_device(instance);
    for (int level = 0; level < LEVELS; level++) {
        upload_mesh();
        make_target();
    }
    vkDestroyDevice(device, NULL);
    vkDestroyInstance(instance, NULL);
    return 0;
}
