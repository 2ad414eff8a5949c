#include "storage/identity/aws_chain.h"

#include <stdlib.h>
#include <time.h>

#include "base/hash.h"
#include "storage/identity/aws_metadata.h"
#include "storage/identity/aws_profiles.h"
#include "storage/identity/aws_roles.h"

#define KEPT_IDENTITIES 8
#define LONGEST_PROFILE_CHAIN 8
/* Keys are renewed this long before they expire, or after half of their life if that is later. */
#define RENEWAL_MARGIN_SECONDS 300
/* Keys without an expiry are sought again after this long, since their file may be rewritten. */
#define LASTING_KEYS_SECONDS 60
#define RETRY_SECONDS 30

static FoundKeys environment_keys(void) {
    Credentials keys = {variable_named("AWS_ACCESS_KEY_ID"),
                        variable_named("AWS_SECRET_ACCESS_KEY"),
                        variable_named("AWS_SESSION_TOKEN")};
    return keys.access_key_id ? checked_keys(keys, NULL, "the environment") : (FoundKeys){0};
}

static FoundKeys web_identity_keys(const KeySearch *search) {
    AwsRole role = {variable_named("AWS_ROLE_ARN"), variable_named("AWS_ROLE_SESSION_NAME")};
    const char *file = variable_named("AWS_WEB_IDENTITY_TOKEN_FILE");
    if (file && !role.arn)
        host_fail(FAIL_NO_KEYS, place_of_file(NULL),
                  "AWS_WEB_IDENTITY_TOKEN_FILE is set, but AWS_ROLE_ARN is not");
    return file ? aws_role_by_token(search, role, file) : (FoundKeys){0};
}

typedef struct Profile {
    const KeySearch *search;
    const AwsProfiles *all;
    const char *name;
    int depth; /* how many profiles have led to it */
} Profile;

static const char *setting(const Profile *profile, const char *name) {
    return aws_profile_setting(profile->all, profile->name, name);
}

static _Noreturn void reject_profile(const Profile *profile, const char *problem) {
    host_fail(FAIL_NO_KEYS, place_of_file(NULL), "AWS profile \"%s\" %s", profile->name, problem);
}

static void refuse_setting(const Profile *profile, const char *name) {
    if (setting(profile, name))
        host_fail(FAIL_UNSUPPORTED, place_of_file(NULL),
                  "AWS profile \"%s\" uses %s, which is not supported", profile->name, name);
}

static FoundKeys stored_keys(const Profile *profile) {
    static const char *const unsupported[] = {"sso_session", "sso_start_url", "login_session",
                                              "credential_process"};
    Credentials keys = {setting(profile, "aws_access_key_id"),
                        setting(profile, "aws_secret_access_key"),
                        setting(profile, "aws_session_token")};
    if (keys.access_key_id)
        return checked_keys(
            keys, NULL,
            scratch_format(profile->search->memory, "AWS profile \"%s\"", profile->name));
    for (int i = 0; i < COUNT_OF(unsupported); i++)
        refuse_setting(profile, unsupported[i]);
    return (FoundKeys){0};
}

static FoundKeys profile_keys(const Profile *profile);

/* Returns the keys with which a profile's role is assumed. */
static FoundKeys source_keys(const Profile *profile) {
    Profile source = {profile->search, profile->all, setting(profile, "source_profile"),
                      profile->depth + 1};
    if (source.depth == LONGEST_PROFILE_CHAIN)
        reject_profile(profile, "is in a circle of source profiles");
    if (source.name)
        return setting(&source, "aws_access_key_id") ? stored_keys(&source) : profile_keys(&source);
    const char *kind = setting(profile, "credential_source");
    FoundKeys found = !kind                               ? (FoundKeys){0}
                      : strcmp(kind, "Environment") == 0  ? environment_keys()
                      : strcmp(kind, "EcsContainer") == 0 ? aws_container_keys(profile->search)
                      : strcmp(kind, "Ec2InstanceMetadata") == 0
                          ? aws_instance_keys(profile->search)
                          : (FoundKeys){0};
    if (!found.keys.access_key_id)
        reject_profile(profile,
                       "has a role, but no source_profile or credential_source that gives keys");
    return found;
}

/* Fails if the profile has none. */
static FoundKeys profile_keys(const Profile *profile) {
    AwsRole role = {setting(profile, "role_arn"), setting(profile, "role_session_name"),
                    setting(profile, "external_id")};
    const char *token_file = setting(profile, "web_identity_token_file");
    if (role.arn) {
        refuse_setting(profile, "mfa_serial");
        return token_file ? aws_role_by_token(profile->search, role, token_file)
                          : aws_role_by_keys(profile->search, role, source_keys(profile));
    }
    FoundKeys found = stored_keys(profile);
    if (!found.keys.access_key_id)
        reject_profile(profile, "does not exist, or has neither keys nor a role");
    return found;
}

static FoundKeys search_chain(const char *only_profile, const KeySearch *search) {
    FoundKeys found = only_profile ? (FoundKeys){0} : environment_keys();
    if (found.keys.access_key_id)
        return found;
    AwsProfiles all = aws_profiles_read(search);
    const char *named = only_profile ? only_profile : variable_named("AWS_PROFILE");
    Profile profile = {search, &all, named ? named : "default"};
    if (only_profile || setting(&profile, "role_arn"))
        return profile_keys(&profile);
    found = web_identity_keys(search);
    if (!found.keys.access_key_id)
        found = named && !setting(&profile, NULL) ? profile_keys(&profile) : stored_keys(&profile);
    if (!found.keys.access_key_id)
        found = aws_container_keys(search);
    if (!found.keys.access_key_id)
        found = aws_instance_keys(search);
    if (!found.keys.access_key_id)
        host_fail(FAIL_NO_KEYS, place_of_file(NULL),
                  "found no S3 keys in the environment, a profile, a web identity, a container or "
                  "the instance's metadata");
    return found;
}

static FoundKeys find_keys(const AwsIdentity *identity, Credentials own, const KeySearch *search) {
    if (!own.access_key_id && !identity->uses_chain && !identity->profile)
        host_fail(FAIL_NO_KEYS, place_of_file(NULL),
                  "the user mapping has \"role_arn\", but neither keys, \"profile\" nor "
                  "\"credential_chain\" to assume it with");
    FoundKeys found = own.access_key_id ? (FoundKeys){own, 0, "the user mapping"}
                                        : search_chain(identity->profile, search);
    return identity->role_arn ? aws_role_by_keys(search, (AwsRole){identity->role_arn}, found)
                              : found;
}

uint64_t aws_identity_scope(const AwsIdentity *identity, Credentials own) {
    const char *const parts[] = {identity->profile, identity->role_arn, own.access_key_id,
                                 own.secret_access_key, own.session_token};
    uint64_t scope = hash_word(0, 1 + identity->uses_chain);
    for (int i = 0; i < COUNT_OF(parts); i++)
        scope = hash_word(scope, parts[i] ? hash_of_bytes(bytes_of_string(parts[i])) : 0);
    return scope | 1;
}

/* The id, the secret, the token and the origin. They outlive all arenas, and so are from malloc().
 */
typedef struct KeptKeys {
    uint64_t scope;
    time_t renewal_time, expiry;
    char *texts[4];
} KeptKeys;

static KeptKeys kept_keys[KEPT_IDENTITIES];

/* Returns the identity's slot, or else the one that is due for renewal first. */
static KeptKeys *slot_for(uint64_t scope) {
    KeptKeys *stalest = kept_keys;
    for (KeptKeys *slot = kept_keys; slot < kept_keys + KEPT_IDENTITIES; slot++) {
        if (slot->scope == scope)
            return slot;
        stalest = slot->renewal_time < stalest->renewal_time ? slot : stalest;
    }
    return stalest;
}

static void keep(KeptKeys *slot, uint64_t scope, FoundKeys found) {
    const char *const texts[] = {found.keys.access_key_id, found.keys.secret_access_key,
                                 found.keys.session_token, found.origin};
    time_t now = time(NULL), life = found.expiry - now;
    slot->scope = 0;
    for (int i = 0; i < COUNT_OF(texts); i++) {
        free(slot->texts[i]);
        slot->texts[i] = texts[i] ? strdup(texts[i]) : NULL;
        if (texts[i] && !slot->texts[i])
            host_fail(FAIL_LIMIT, place_of_file(NULL), "out of memory for S3 keys");
    }
    slot->renewal_time =
        now + (found.expiry ? GREATER(GREATER(life - RENEWAL_MARGIN_SECONDS, life / 2), 1)
                            : LASTING_KEYS_SECONDS);
    slot->expiry = found.expiry;
    slot->scope = scope;
}

FoundKeys aws_identity_keys(const AwsIdentity *identity, Credentials own, const KeySearch *search) {
    uint64_t scope = aws_identity_scope(identity, own);
    KeptKeys *slot = slot_for(scope);
    time_t now = time(NULL);
    if (slot->scope != scope || (now >= slot->renewal_time && !search->takes_stale_keys)) {
        Scratch memory = scratch_in(arena_create(search->memory->arena, "parquet keys"));
        KeySearch own_search = *search;
        own_search.memory = &memory;
        own_search.is_renewal = slot->scope == scope;
        /* If the renewal fails, the next queries go on with the old keys for a while. */
        if (own_search.is_renewal && slot->expiry - now > 2 * RETRY_SECONDS)
            slot->renewal_time = now + RETRY_SECONDS;
        keep(slot, scope, find_keys(identity, own, &own_search));
        arena_destroy(memory.arena);
    }
    const char *texts[COUNT_OF(slot->texts)];
    for (int i = 0; i < COUNT_OF(texts); i++)
        texts[i] = slot->texts[i] ? scratch_string(search->memory, slot->texts[i]) : NULL;
    return (FoundKeys){{texts[0], texts[1], texts[2]}, 0, texts[3]};
}

const char *aws_identity_distrust(const AwsIdentity *identity, Credentials own, Scratch *memory) {
    uint64_t scope = aws_identity_scope(identity, own);
    KeptKeys *slot = slot_for(scope);
    if (slot->scope != scope)
        return "the credential chain";
    slot->renewal_time = slot->expiry = 0;
    return scratch_string(memory, slot->texts[3]);
}
