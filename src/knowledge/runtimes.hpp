// Who supplies common libraries, and which of them do not mix. Patterns are over lower-case file names.
#pragma once

#include <array>
#include <string_view>

namespace depscan::knowledge {

struct LinuxPackage {
  std::string_view library;
  std::string_view debian;
  std::string_view fedora;
};

// What slim containers usually lack.
constexpr auto linux_packages = std::to_array<LinuxPackage>({
    {"libGL.so.1", "libgl1", "libglvnd-glx"},
    {"libEGL.so.1", "libegl1", "libglvnd-egl"},
    {"libGLESv2.so.2", "libgles2", "libglvnd-gles"},
    {"libOpenGL.so.0", "libopengl0", "libglvnd-opengl"},
    {"libGLU.so.1", "libglu1-mesa", "mesa-libGLU"},
    {"libgbm.so.1", "libgbm1", "mesa-libgbm"},
    {"libdrm.so.2", "libdrm2", "libdrm"},
    {"libvulkan.so.1", "libvulkan1", "vulkan-loader"},
    {"libOpenCL.so.1", "ocl-icd-libopencl1", "ocl-icd"},
    {"libglib-2.0.so.0", "libglib2.0-0", "glib2"},
    {"libgthread-2.0.so.0", "libglib2.0-0", "glib2"},
    {"libgobject-2.0.so.0", "libglib2.0-0", "glib2"},
    {"libgio-2.0.so.0", "libglib2.0-0", "glib2"},
    {"libgtk-3.so.0", "libgtk-3-0", "gtk3"},
    {"libcairo.so.2", "libcairo2", "cairo"},
    {"libpango-1.0.so.0", "libpango-1.0-0", "pango"},
    {"libatk-1.0.so.0", "libatk1.0-0", "atk"},
    {"libatk-bridge-2.0.so.0", "libatk-bridge2.0-0", "at-spi2-atk"},
    {"libX11.so.6", "libx11-6", "libX11"},
    {"libXext.so.6", "libxext6", "libXext"},
    {"libXrender.so.1", "libxrender1", "libXrender"},
    {"libXi.so.6", "libxi6", "libXi"},
    {"libXtst.so.6", "libxtst6", "libXtst"},
    {"libXrandr.so.2", "libxrandr2", "libXrandr"},
    {"libXcomposite.so.1", "libxcomposite1", "libXcomposite"},
    {"libXdamage.so.1", "libxdamage1", "libXdamage"},
    {"libXfixes.so.3", "libxfixes3", "libXfixes"},
    {"libSM.so.6", "libsm6", "libSM"},
    {"libICE.so.6", "libice6", "libICE"},
    {"libxcb.so.1", "libxcb1", "libxcb"},
    {"libxcb-cursor.so.0", "libxcb-cursor0", "xcb-util-cursor"},
    {"libxkbcommon.so.0", "libxkbcommon0", "libxkbcommon"},
    {"libxkbcommon-x11.so.0", "libxkbcommon-x11-0", "libxkbcommon-x11"},
    {"libfontconfig.so.1", "libfontconfig1", "fontconfig"},
    {"libfreetype.so.6", "libfreetype6", "freetype"},
    {"libnss3.so", "libnss3", "nss"},
    {"libnssutil3.so", "libnss3", "nss-util"},
    {"libsmime3.so", "libnss3", "nss"},
    {"libnspr4.so", "libnspr4", "nspr"},
    {"libcups.so.2", "libcups2", "cups-libs"},
    {"libdbus-1.so.3", "libdbus-1-3", "dbus-libs"},
    {"libasound.so.2", "libasound2", "alsa-lib"},
    {"libpulse.so.0", "libpulse0", "pulseaudio-libs"},
    {"libsndfile.so.1", "libsndfile1", "libsndfile"},
    {"libusb-1.0.so.0", "libusb-1.0-0", "libusb1"},
    {"libstdc++.so.6", "libstdc++6", "libstdc++"},
    {"libgcc_s.so.1", "libgcc-s1", "libgcc"},
    {"libgomp.so.1", "libgomp1", "libgomp"},
    {"libatomic.so.1", "libatomic1", "libatomic"},
    {"libgfortran.so.5", "libgfortran5", "libgfortran"},
    {"libopenblas.so.0", "libopenblas0", "openblas-serial"},
    {"libnuma.so.1", "libnuma1", "numactl-libs"},
    {"libz.so.1", "zlib1g", "zlib"},
    {"libssl.so.3", "libssl3", "openssl-libs"},
    {"libcrypto.so.3", "libssl3", "openssl-libs"},
    {"libcrypt.so.1", "libcrypt1", "libxcrypt-compat"},
    {"libcurl.so.4", "libcurl4", "libcurl"},
    {"libexpat.so.1", "libexpat1", "expat"},
    {"libxml2.so.2", "libxml2", "libxml2"},
    {"libsqlite3.so.0", "libsqlite3-0", "sqlite-libs"},
    {"libpq.so.5", "libpq5", "libpq"},
    {"libodbc.so.2", "libodbc2", "unixODBC"},
    {"libgssapi_krb5.so.2", "libgssapi-krb5-2", "krb5-libs"},
    {"libibverbs.so.1", "libibverbs1", "libibverbs"},
});

constexpr std::string_view linux_driver_libraries =
    "libcuda.so.1 libnvidia-*.so.* libnvcuvid.so.1 libnvoptix.so.1";
constexpr std::string_view mingw_runtime =
    "libgcc_s_*.dll libstdc++-6.dll libwinpthread-1.dll libgomp-1.dll libgfortran-#.dll libquadmath-0.dll "
    "libssp-0.dll libatomic-1.dll";

// Parts of glibc, which must all come from one installation.
constexpr std::string_view glibc_libraries =
    "libc.so.6 libm.so.6 libmvec.so.1 libpthread.so.0 libdl.so.2 librt.so.1 libutil.so.1 libresolv.so.2 "
    "libanl.so.1 ld-linux* ld64.so.*";

// What PyInstaller rightly leaves to the user's system, besides glibc and drivers.
constexpr std::string_view unbundled_linux_libraries =
    "libgl.so.1 libegl.so.1 libglx.so.0 libgldispatch.so.0 libopengl.so.0 libdrm* libxcb.so.1 libxcb-dri* "
    "libwayland-* libnsl.so.1 libcrypt.so.1 libnss_* ld-musl*";

// LLVM's and Intel's runtimes stop the program when they meet each other; the others only compete for cores.
constexpr std::string_view openmp_runtimes =
    "libgomp*.so* libgomp-1.dll libomp.so* libomp-*.so* libomp5.so* libomp.dll libomp140* libiomp5*.so* "
    "libiomp5md*.dll vcomp#.dll";

constexpr std::string_view exclusive_openmp_runtimes =
    "libomp.so* libomp5.so* libomp.dll libomp140* libiomp5.so* libiomp5md.dll";

// Windows carries old copies of these, which beat a program's newer one unless that is searched earlier.
constexpr std::string_view outdated_in_system32 = "onnxruntime.dll directml.dll";

}  // namespace depscan::knowledge
