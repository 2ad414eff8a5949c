/*
 * Finds the machine's own S3 keys where Amazon's tools look for them, in the same order: the
 * environment, a profile's role, a web identity, a profile's keys, the container and the instance.
 *
 * A source that is set up but fails is an error. Going on to the next could give another identity.
 * The process keeps the keys of a few identities, and gets new ones before they expire.
 */
#ifndef STORAGE_AWS_CHAIN_H
#define STORAGE_AWS_CHAIN_H

#include "storage/identity/key_source.h"

/* The options of a user mapping that lend the machine's identity. */
typedef struct AwsIdentity {
    bool uses_chain;
    const char *profile;  /* takes the keys from this profile alone; or NULL */
    const char *role_arn; /* a role to assume with those keys; or NULL */
} AwsIdentity;

static inline bool aws_identity_is_set(const AwsIdentity *identity) {
    return identity->uses_chain || identity->profile || identity->role_arn;
}

/* Hashes what decides the identity. Unlike its keys, that does not change. It is never zero. */
uint64_t aws_identity_scope(const AwsIdentity *identity, Credentials own);

/* Returns keys that are still valid. `own` are the mapping's keys, which replace the chain if set.
 */
FoundKeys aws_identity_keys(const AwsIdentity *identity, Credentials own, const KeySearch *search);

/* Returns where the identity's latest keys came from, and makes the next call above seek new ones.
 */
const char *aws_identity_distrust(const AwsIdentity *identity, Credentials own, Scratch *memory);

#endif
