#include "storage/identity/aws_profiles.h"

#include <unistd.h>

#include "base/letter_case.h"

static Bytes read_file(const KeySearch *search, const char *variable, const char *name) {
    const char *path = variable_named(variable), *home = variable_named("HOME");
    if (!path && home)
        path = scratch_format(search->memory, "%s/.aws/%s", home, name);
    /* The server may have inherited the home directory of whoever started it. */
    return path && access(path, F_OK) == 0 ? key_file_read(search, path) : (Bytes){0};
}

AwsProfiles aws_profiles_read(const KeySearch *search) {
    return (AwsProfiles){read_file(search, "AWS_SHARED_CREDENTIALS_FILE", "credentials"),
                         read_file(search, "AWS_CONFIG_FILE", "config"), search->memory};
}

/* Consumes the text up to the first of some characters, and that character. */
static Bytes take_until(Bytes *text, const char *ends) {
    Bytes start = {text->data, 0};
    while (start.size < text->size && !strchr(ends, text->data[start.size]))
        start.size++;
    *text = bytes_after(*text, LESSER(start.size + 1, text->size));
    return start;
}

/* In the file "config", each profile but the default has the word "profile" before its name. */
static bool is_heading_of(Bytes heading, const char *profile, bool is_config) {
    Bytes rest = heading = bytes_trimmed(heading);
    if (!is_config || !bytes_are(take_until(&rest, " \t"), "profile"))
        return bytes_are(heading, profile) && (!is_config || bytes_are(heading, "default"));
    rest = bytes_trimmed(rest);
    if (rest.size > 1 && rest.data[0] == '"')
        rest = (Bytes){rest.data + 1, rest.size - 2};
    return bytes_are(rest, profile);
}

/* A line that is indented more than the setting before it is a part of that setting. */
static Bytes value_in(Bytes text, const char *profile, bool is_config, const char *name) {
    Bytes found = {0};
    bool is_in_profile = false;
    ptrdiff_t setting_indent = PTRDIFF_MAX;
    while (text.size > 0) {
        Bytes whole = take_until(&text, "\r\n"), line = bytes_trimmed(whole);
        if (line.size == 0 || line.data[0] == '#' || line.data[0] == ';' ||
            line.data - whole.data > setting_indent)
            continue;
        setting_indent = line.data[0] == '[' ? PTRDIFF_MAX : line.data - whole.data;
        if (line.data[0] == '[') {
            line = bytes_after(line, 1);
            is_in_profile = is_heading_of(take_until(&line, "]"), profile, is_config);
        } else if (is_in_profile && (!name || caseless_equal(bytes_trimmed(take_until(&line, "=:")),
                                                             bytes_of_string(name)))) {
            found = bytes_trimmed(line);
        }
    }
    return found;
}

const char *aws_profile_setting(const AwsProfiles *profiles, const char *profile,
                                const char *name) {
    Bytes value = value_in(profiles->credentials, profile, false, name);
    if (value.size == 0)
        value = value_in(profiles->config, profile, true, name);
    return value.size > 0 ? (const char *)scratch_copy(profiles->memory, value).data : NULL;
}
