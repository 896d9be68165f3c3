// Takes the place of libjbig in a wheel. Debian's libtiff needs that library,
// whose licence is the GPL. With this one, a TIFF page in JBIG gets an error.

int jbg_dec_in(void) { return -1; }
const char* jbg_strerror(void) { return "this build cannot read JBIG"; }

// The calls around the two above do nothing, and no TIFF is ever written.
void jbg_dec_init(void) {}
void jbg_newlen(void) {}
void jbg_dec_free(void) {}
void jbg_dec_getsize(void) {}
void jbg_dec_getimage(void) {}
void jbg_enc_init(void) {}
void jbg_enc_out(void) {}
void jbg_enc_free(void) {}
