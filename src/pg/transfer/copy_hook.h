/* Takes over each COPY that says FORMAT parquet. A file's suffix never decides that. */
#ifndef FDW_COPY_HOOK_H
#define FDW_COPY_HOOK_H

void copy_hook_install(void);

#endif
