// OpenImageIO's texture system behind a C interface. oiio.rs compiles and loads it.

#include <OpenImageIO/imagebufalgo.h>
#include <OpenImageIO/texture.h>

using namespace OIIO;

struct Opened {
    TextureSystem* system;
    TextureSystem::TextureHandle* handle;
};

// Writes RGBA8 pixels to `path` with box mip levels, in the tiles that are quickest to sample.
extern "C" Opened* open_texture(const char* path, int width, int height, unsigned char* pixels) {
    ImageSpec settings(TypeUInt8);
    settings.tile_width = settings.tile_height = 1024;
    settings.attribute("compression", "none");
    settings.attribute("maketx:filtername", "box");
    settings.attribute("wrapmodes", "periodic,periodic");
    ImageBuf image(ImageSpec(width, height, 4, TypeUInt8), pixels);
    if (!ImageBufAlgo::make_texture(ImageBufAlgo::MakeTxTexture, image, path, settings)) return nullptr;
    TextureSystem* system = TextureSystem::create(false);
    system->attribute("max_memory_MB", 4096.0f);
    return new Opened{system, system->get_texture_handle(ustring(path))};
}

// `mode` is a Mode of oiio.rs. Its batched call is no quicker than these single ones.
extern "C" bool sample(Opened* texture, int mode, size_t count, const float (*lookups)[6], float (*out)[4]) {
    TextureOpt options;
    options.swrap = options.twrap = TextureOpt::WrapPeriodic;
    if (mode < 3) {
        options.mipmode = mode == 2 ? TextureOpt::MipModeTrilinear : TextureOpt::MipModeNoMIP;
        options.interpmode = mode == 1 ? TextureOpt::InterpBicubic : TextureOpt::InterpBilinear;
    }
    TextureSystem::Perthread* thread = texture->system->get_perthread_info();
    bool fine = true;
    for (size_t i = 0; i < count; i++) {
        const float* at = lookups[i];
        fine &= texture->system->texture(texture->handle, thread, options, at[0], at[1], at[2], at[3], at[4], at[5], 4, out[i]);
    }
    return fine;
}
