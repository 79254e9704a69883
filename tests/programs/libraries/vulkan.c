/* A correct Vulkan program, unless it is given an argument: then it leaks one sampler. */
#include <stddef.h>
#include <vulkan/vulkan.h>

static __attribute__((noinline)) void use_sampler(VkDevice device, int leaks)
{
    VkSampler sampler;
    VkSamplerCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO};
    vkCreateSampler(device, &info, NULL, &sampler); /* leak */
    if (!leaks)
        vkDestroySampler(device, sampler, NULL);
}

int main(int argc, char **argv)
{
    (void)argv;
    VkInstance instance;
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO};
    if (vkCreateInstance(&info, NULL, &instance) != VK_SUCCESS)
        return 2;
    VkPhysicalDevice processor;
    vkEnumeratePhysicalDevices(instance, &(uint32_t){1}, &processor);
    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo device_info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                      .queueCreateInfoCount = 1,
                                      .pQueueCreateInfos = &queue};
    VkDevice device;
    vkCreateDevice(processor, &device_info, NULL, &device);
    use_sampler(device, argc > 1);
    vkDestroyDevice(device, NULL);
    vkDestroyInstance(instance, NULL);
    return 0;
}
