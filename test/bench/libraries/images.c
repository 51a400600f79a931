// stb's codecs and its resizer: a picture is encoded, decoded and scaled down.
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_RESIZE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STBI_ONLY_PNG
#include <stb/stb_image.h>
#include <stb/stb_image_resize.h>
#include <stb/stb_image_write.h>

enum { Side = 384 };

int main(void) {
  static unsigned char picture[Side][Side][3], thumbnail[Side / 3][Side / 3][3];
  unsigned long sum = 0;
  for (int frame = 0; frame < 8; ++frame) {
    for (int y = 0; y < Side; ++y)
      for (int x = 0; x < Side; ++x)
        for (int colour = 0; colour < 3; ++colour)
          picture[y][x][colour] = (x * x + y * (y + frame) * (colour + 1)) / 97;
    int bytes, width, height, channels;
    unsigned char *file = stbi_write_png_to_mem(picture[0][0], 0, Side, Side, 3, &bytes);
    unsigned char *pixels = stbi_load_from_memory(file, bytes, &width, &height, &channels, 3);
    stbir_resize_uint8(pixels, width, height, 0, thumbnail[0][0], Side / 3, Side / 3, 0, 3);
    sum += bytes + thumbnail[frame][frame][1];
    stbi_image_free(pixels);
    free(file);
  }
  printf("%lu\n", sum);
  return 0;
}
