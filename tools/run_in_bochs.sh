#!/usr/bin/env bash
# Usage: tools/run_in_bochs.sh CPU PROGRAM [ARGS]. Runs it on a CPU model of Bochs, such as sapphire_rapids.
# QEMU has no AVX-512, VNNI or AMX. Bochs emulates a whole machine, so this boots a Debian kernel.
set -euo pipefail
cpu=$1
program=$(realpath "$2")
bochs=${XDG_CACHE_HOME:-$HOME/.cache}/paddle-ops/bochs-3.0
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# Debian 12's package is too old for AMX and bfloat16, so this builds Debian 13's source.
if [[ ! -x $bochs ]]; then
  mirror=$(apt-get indextargets --format "\$(REPO_URI)" 'Label: Debian' | sed -n 1p)
  /usr/lib/apt/apt-helper -qq download-file "${mirror}pool/main/b/bochs/bochs_3.0+dfsg.orig.tar.xz" source.tar.xz \
    SHA256:78f6c73d4a6472d5130a87ab9dc306d02c7c71ed8e25b3a8ef642e2a7acd282b
  mkdir source
  tar -xf source.tar.xz -C source --strip-components=1
  # Against Intel's manual, its AMX takes signed bytes as unsigned, and its vcvtne2ps2bf16 reads past a register.
  sed -i 's/Bit32s(\([xy]byte\)/Bit8s(\1/g' source/cpu/avx/amx.cc
  sed -i '/n < WORD_ELEMENTS(len)/,+1 s/op1.vmm32u(n)/op1.vmm32u(n - DWORD_ELEMENTS(len))/' source/cpu/avx/avx512_bf16.cc
  # Linux enables AMX only with XFD, which Bochs lacks, so the tiles are made to work regardless.
  sed -i 's/! (fetchModeMask & BX_FETCH_MODE_AMX_OK)/false/' source/cpu/decoder/fetchdecode32.cc
  (cd source && CXXFLAGS=-O1 ./configure --with-nogui --disable-docbook --enable-vmx=2 \
    --enable-{x86-64,avx,evex,amx,cet,pci,all-optimizations} && make -j"$(nproc)" bochs) >/dev/null
  install -D source/bochs "$bochs"
fi

apt-get -qq download "$(apt-cache depends linux-image-cloud-amd64 | awk '/Depends:/ { print $2; exit }')" 2>/dev/null
mkdir -p disc/isolinux root/{tmp,proc}
dpkg-deb --fsys-tarfile linux-image-*.deb | tar -xO --wildcards './boot/vmlinuz-*' >disc/linux
strip "$program" -o root/program
# This grants the request for the tiles in the place of Linux.
cc -shared -fPIC -x c -o root/grant.so - <<END
#define _GNU_SOURCE
#include <dlfcn.h>
long syscall(long n, long a, long b, long c, long d, long e, long f) {
  return n == 158 && a == 0x1023 ? 0 : ((long (*)(long, ...))dlsym(RTLD_NEXT, "syscall"))(n, a, b, c, d, e, f);
}
END
helpers=(/bin/{sh,mount,sleep,chrt})
for file in "${helpers[@]}" $(ldd "$program" "${helpers[@]}" | grep -o '\s/[^ ]*' | sort -u); do
  cp --parents -L -t root "$file"
done
# The machine stops when this ends, so it waits for the serial port. Linux does not save the tiles, so
# no thread may be preempted.
cat >root/init <<END
#!/bin/sh
mount -t proc proc /proc && LD_PRELOAD=/grant.so /bin/chrt --fifo 1 /program $(printf '%q ' "${@:3}")
echo "Exit status \$?"
sleep 2
END
chmod +x root/init
(cd root && find . | cpio --quiet -o -H newc) >disc/files
cp /usr/lib/ISOLINUX/isolinux.bin /usr/lib/syslinux/modules/bios/ldlinux.c32 disc/isolinux
# Bochs misreports the size of the compacted register state, and the kernel would then turn AVX off. It also
# fails with five levels of pages.
cat >disc/isolinux/isolinux.cfg <<END
DEFAULT /linux initrd=/files console=ttyS0,115200 quiet mitigations=off no5lvl clearcpuid=xsaves,xsavec,pku,fsrm panic=-1 reboot=t
END
xorriso -as mkisofs -quiet -o disc.iso -b isolinux/isolinux.bin -no-emul-boot -boot-load-size 4 \
  -boot-info-table disc 2>/dev/null
cat >bochsrc <<END
megs: 512
cpu: model=$cpu, ips=200000000, reset_on_triple_fault=0
ata0-master: type=cdrom, path=disc.iso, status=inserted
boot: cdrom
com1: enabled=1, mode=file, dev=serial.txt
romimage: file=/usr/share/bochs/BIOS-bochs-latest
vgaromimage: file=/usr/share/vgabios/vgabios.bin
panic: action=fatal
log: /dev/null
END
"$bochs" -q -f bochsrc >screen.txt 2>&1 </dev/null || true
sed '/Kernel panic/,$d' serial.txt
grep -q '^Exit status 0' serial.txt
