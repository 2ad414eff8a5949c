/* Stands in for libcurl and expat in a build with WITH_CURL=0, where no transfer ever starts. */
#include "storage/http/http.h"
#include "storage/http/s3_xml.h"

static _Noreturn void refuse(void) {
    host_fail(FAIL_UNSUPPORTED, place_of_file(NULL),
              "this parquet_fdw was built without remote storage");
}

Transfer *http_start(const HttpRequest *request) {
    refuse();
}
bool http_is_done(const Transfer *transfer) {
    refuse();
}
const HttpReply *http_await(Transfer *transfer) {
    refuse();
}
bool s3_xml_read_page(Bytes document, Scratch *memory, S3Page *page) {
    refuse();
}
S3Error s3_xml_read_error(Bytes document, Scratch *memory) {
    refuse();
}
const char *s3_xml_read_upload_id(Bytes document, Scratch *memory) {
    refuse();
}
bool s3_xml_is_completion(Bytes document, Scratch *memory) {
    refuse();
}
RoleReply s3_xml_read_role_reply(Bytes document, Scratch *memory) {
    refuse();
}
void http_end(Transfer *transfer) {
}
void http_advance(void) {
}
