/* Looks up the settings of a profile in the two files that Amazon's tools share. */
#ifndef STORAGE_AWS_PROFILES_H
#define STORAGE_AWS_PROFILES_H

#include "storage/identity/key_source.h"

/* The texts of ~/.aws/credentials and ~/.aws/config. Either may be empty. */
typedef struct AwsProfiles {
    Bytes credentials, config;
    Scratch *memory;
} AwsProfiles;

AwsProfiles aws_profiles_read(const KeySearch *search);

/* Returns NULL for a setting that is absent or empty. The file of credentials wins. A NULL name
 * matches any. */
const char *aws_profile_setting(const AwsProfiles *profiles, const char *profile, const char *name);

#endif
