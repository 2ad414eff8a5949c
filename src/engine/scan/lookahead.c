#include "engine/scan/lookahead.h"

#define MOST_PIECES 64
#define MOST_FILES 32
/* A query with a LIMIT may stop early, so the limit on bytes starts at this, and then doubles. */
#define FIRST_WINDOW_BYTES (16 << 20)
/*
 * The page indexes of neighbouring row groups lie close together, so those of this many row groups
 * are requested at once.
 */
#define ROW_GROUPS_IN_INDEX_REQUEST 64
/*
 * After this many pieces in a row without a passing row, only the columns of the filters and
 * cutoffs are requested, until a row passes again.
 */
#define EMPTY_PIECES_TO_WAIT 2

/*
 * How far a piece has come. The stages follow each other in this order:
 *
 * - AWAITS_INDEXES: the forecast still lacks a Bloom filter or a page index.
 * - AWAITS_ROOM: `needs` is known, and the piece waits for its turn and for room.
 * - DECIDING_REQUESTED: `needs.deciding` has been requested, but `needs.others` has not.
 * - ALL_REQUESTED: there is nothing left to request.
 */
typedef enum Stage { AWAITS_INDEXES, AWAITS_ROOM, DECIDING_REQUESTED, ALL_REQUESTED } Stage;

/* A piece in the lookahead's queue. */
typedef struct Upcoming {
    Assignment assignment;
    Arena *arena; /* a child of the file's arena; keeps the requested bytes */
    Stage stage;
    Needs needs;
    int64_t bytes;
} Upcoming;

struct Lookahead {
    Arena *arena, *file_parent;
    const ScanSetup *setup;
    Claims *claims;
    /* After lookahead_visit(), the spans that are not in the queue yet. Otherwise NULL. */
    const RowSpan *spans, *spans_end;
    Forecaster forecaster;

    FileClaim files[MOST_FILES]; /* claimed and announced, but not open */
    int file_count;
    HeldFile *file;             /* the last one opened */
    const Piece *indexed_until; /* the first of its pieces whose indexes are not requested yet */

    Upcoming pieces[MOST_PIECES]; /* the queue, as a ring of `count` from `first` */
    unsigned first, count;
    bool has_current; /* the scan is reading the first piece of the queue */

    unsigned piece_window;      /* the most pieces that the queue may hold at present */
    int64_t byte_window, bytes; /* the present limit on the pieces' bytes, and their total */
    int shares;                 /* see lookahead_share_memory() */
    /* Whether any page was requested, any row has passed, and a row of the current piece has. */
    bool has_requested, has_seen_rows, current_has_rows;
    int empty_pieces; /* how many pieces in a row had no passing row */
};

Lookahead *lookahead_create(Claims *claims, const ScanQuery *query, HeldFile *known,
                            Arena *parent) {
    Arena *arena = arena_create(parent, "parquet lookahead");
    Lookahead *lookahead = ARENA_NEW(arena, Lookahead, 1);
    lookahead->arena = arena;
    lookahead->file_parent = parent;
    lookahead->setup = claims->setup;
    lookahead->claims = claims;
    /* The first piece may tighten a cutoff enough to rule out all the others. */
    bool lacks_bound = query->cutoff_count > 0 && !cutoff_has_bound(query->cutoffs);
    lookahead->piece_window = lacks_bound ? 1 : MOST_PIECES;
    lookahead->byte_window = LESSER(claims->setup->buffer_bytes, FIRST_WINDOW_BYTES);
    forecast_init(&lookahead->forecaster, claims->setup, query, arena);
    held_file_assign(&lookahead->file, known);
    return lookahead;
}

void lookahead_visit(Lookahead *lookahead, const RowSpan *spans, const RowSpan *end) {
    lookahead->spans = spans;
    lookahead->spans_end = end;
    lookahead->piece_window = MOST_PIECES;
}

static Upcoming *piece_at(Lookahead *lookahead, unsigned place) {
    return &lookahead->pieces[(lookahead->first + place) % MOST_PIECES];
}

static void drop_first(Lookahead *lookahead) {
    Upcoming *first = piece_at(lookahead, 0);
    lookahead->first++;
    lookahead->count--;
    lookahead->bytes -= first->bytes;
    arena_destroy(first->arena);
    held_file_assign(&first->assignment.file, NULL);
}

void lookahead_destroy(Lookahead *lookahead) {
    if (!lookahead)
        return;
    while (lookahead->count > 0)
        drop_first(lookahead);
    held_file_assign(&lookahead->file, NULL);
    arena_destroy(lookahead->arena);
}

static void add_piece(Lookahead *lookahead, Assignment assignment) {
    Arena *arena = arena_create(lookahead->file->arena, "parquet piece");
    Upcoming *piece = piece_at(lookahead, lookahead->count++);
    *piece = (Upcoming){assignment, arena, AWAITS_INDEXES, {buffer_in(arena), buffer_in(arena)}};
    held_file_assign(&piece->assignment.file, lookahead->file);
}

/*
 * Makes the file `lookahead->file`. Returns false instead if its footer has not arrived and the
 * queue has pieces that the scan can read meanwhile.
 */
static bool open_file(Lookahead *lookahead, int index) {
    const ScanSetup *setup = lookahead->setup;
    if (!lookahead->file || lookahead->file->index != index) {
        if (!setup->announce_file(setup->host, index) && lookahead->count > 0)
            return false;
        held_file_assign(&lookahead->file, NULL);
        lookahead->file = held_file_open(setup, index, lookahead->file_parent);
    }
    work_queue_pin_version(lookahead->claims->queue, index, lookahead->file->opened.source);
    return true;
}

static bool add_next_spans(Lookahead *lookahead) {
    const RowSpan *first = lookahead->spans, *end = first;
    if (first == lookahead->spans_end || !open_file(lookahead, first->file))
        return false;
    while (end < lookahead->spans_end && end->file == first->file &&
           end->row_group == first->row_group)
        end++;
    add_piece(lookahead, (Assignment){NULL, {first->row_group}, first, (size_t)(end - first)});
    lookahead->spans = end;
    return true;
}

/*
 * Requests the page indexes for `piece`, and for the next pieces of its file that are not
 * pruned.
 */
static void request_indexes_from(Lookahead *lookahead, const Piece *piece) {
    HeldFile *file = lookahead->file;
    Source *source = file->opened.source;
    if (!source_is_remote(source) || source->memory)
        return;
    const ByteBuffer *pieces = &lookahead->claims->pieces;
    const Piece *end = BUFFER_ITEMS(pieces, Piece) + BUFFER_COUNT(pieces, Piece);
    ByteBuffer ranges = buffer_in(lookahead->arena);
    for (int listed = 0; piece < end && listed < ROW_GROUPS_IN_INDEX_REQUEST; piece++) {
        if (!piece->is_pruned)
            forecast_list_indexes(&lookahead->forecaster, file, piece->row_group, &ranges);
        listed += !piece->is_pruned;
    }
    lookahead->indexed_until = piece;

    /* Keep the previous request's indexes too, since its pieces may still be in the queue. */
    if (file->earlier_indexes)
        arena_destroy(file->earlier_indexes);
    file->earlier_indexes = file->indexes;
    file->indexes = arena_create(file->arena, "parquet indexes");
    source->request(source, BUFFER_ITEMS(&ranges, FileRange), BUFFER_COUNT(&ranges, FileRange),
                    lookahead->setup->buffer_bytes / 4, file->indexes);
    buffer_release(&ranges);
}

/*
 * Claims files and announces them, so that their footers are fetched together. A file that another
 * process has started is claimed only when no other file is waiting here.
 */
static void claim_files(Lookahead *lookahead) {
    const ScanSetup *setup = lookahead->setup;
    Claims *claims = lookahead->claims;
    int most = lookahead->piece_window > 1 ? MOST_FILES : 1;
    while (lookahead->file_count < most &&
           (lookahead->file_count == 0 || work_queue_has_unstarted_file(claims->queue))) {
        FileClaim claim;
        if (!claims_take_file(claims, &claim))
            return;
        if (claims_skip_file(claims, claim))
            continue;
        lookahead->files[lookahead->file_count++] = claim;
        if (!lookahead->file || lookahead->file->index != claim.index)
            setup->announce_file(setup->host, claim.index);
    }
}

/*
 * Moves on to the next claimed file, and lists its pieces unless it can be skipped. Returns false
 * when no file is left, or its footer is still on its way.
 */
static bool enter_next_file(Lookahead *lookahead) {
    claim_files(lookahead);
    if (lookahead->file_count == 0)
        return false;
    FileClaim claim = lookahead->files[0];
    /* A cutoff may have tightened since the file was claimed. */
    if (!claims_skip_file(lookahead->claims, claim)) {
        if (!open_file(lookahead, claim.index))
            return false;
        held_file_give_to_batch(lookahead->file, &lookahead->forecaster.batch);
        claims_enter_file(lookahead->claims, claim, &lookahead->forecaster.pruner);
        lookahead->indexed_until = NULL;
    }
    memmove(lookahead->files, lookahead->files + 1, (size_t)--lookahead->file_count * sizeof claim);
    return true;
}

static bool add_next_piece(Lookahead *lookahead) {
    const Piece *piece;
    while (!(piece = claims_take_piece(lookahead->claims)))
        if (!enter_next_file(lookahead))
            return false;
    if (lookahead->forecaster.pruner.column_count > 0 &&
        (!lookahead->indexed_until || piece >= lookahead->indexed_until))
        request_indexes_from(lookahead, piece);
    add_piece(lookahead, (Assignment){NULL, *piece});
    return true;
}

/*
 * Decides whether to claim another piece. A claim cannot be given back, so no process holds more
 * than its share, which is estimated as if every file had as many pieces as the current one.
 * Claiming also stops while the last piece is waiting for room.
 */
static bool may_claim_more(Lookahead *lookahead) {
    if (lookahead->count == 0)
        return true;
    const Claims *claims = lookahead->claims;
    uint64_t all_pieces =
        claims->queue->file_count * (uint64_t)GREATER(BUFFER_COUNT(&claims->pieces, Piece), 1);
    bool holds_full_share = !lookahead->spans && work_queue_is_shared(claims->queue) &&
                            lookahead->count * (uint64_t)claims->queue->process_count >= all_pieces;
    return lookahead->count < lookahead->piece_window && !holds_full_share &&
           piece_at(lookahead, lookahead->count - 1)->stage != AWAITS_ROOM;
}

static void request(Lookahead *lookahead, Upcoming *piece, Stage stage) {
    Source *source = piece->assignment.file->opened.source;
    ByteBuffer *ranges = &piece->needs.deciding;
    if (stage == ALL_REQUESTED)
        buffer_append(ranges, piece->needs.others.data, piece->needs.others.size);
    if (ranges->size > 0) {
        /*
         * Only the first piece of the queue may exceed the window. Ranges that exceed the limit
         * given here are streamed, which means that they are fetched as they are read.
         */
        int64_t limit = lookahead->setup->buffer_bytes;
        int64_t bytes = source->request(source, BUFFER_ITEMS(ranges, FileRange),
                                        BUFFER_COUNT(ranges, FileRange),
                                        GREATER(limit - lookahead->bytes, limit / 2), piece->arena);
        piece->bytes += bytes;
        lookahead->bytes += bytes;
    }
    ranges->size = 0;
    piece->stage = piece->needs.others.size == 0 ? ALL_REQUESTED : stage;
}

/*
 * Requests the pages of a piece that are worth fetching now. Returns false when there is no room
 * for them. The first piece of the queue always has room.
 */
static bool request_if_room(Lookahead *lookahead, unsigned place) {
    Upcoming *piece = piece_at(lookahead, place);
    bool expects_rows = lookahead->empty_pieces < EMPTY_PIECES_TO_WAIT &&
                        (lookahead->has_seen_rows || !lookahead->has_requested);
    Stage stage = expects_rows ? ALL_REQUESTED : DECIDING_REQUESTED;
    if (piece->stage >= stage)
        return true;
    int64_t deciding = ranges_size(&piece->needs.deciding),
            others = expects_rows ? ranges_size(&piece->needs.others) : 0,
            window = LESSER(lookahead->byte_window,
                            lookahead->setup->buffer_bytes / GREATER(lookahead->shares, 1)),
            room = GREATER(window - lookahead->bytes, 0);
    if ((place > 0 || lookahead->shares > 1) && (deciding > room || others > room - deciding))
        return false;
    lookahead->has_requested |= deciding > 0 || others > 0;
    request(lookahead, piece, stage);
    return true;
}

/*
 * Takes the pieces from place `from` on through as many stages as they can go without waiting.
 * Pages are requested in the queue's order, so that a later piece cannot take an earlier one's
 * room.
 */
static void move_pieces_on(Lookahead *lookahead, unsigned from) {
    bool is_in_turn = from == 0 || piece_at(lookahead, from - 1)->stage >= DECIDING_REQUESTED;
    for (unsigned place = from; place < lookahead->count; place++) {
        Upcoming *piece = piece_at(lookahead, place);
        if (piece->stage == AWAITS_INDEXES &&
            forecast_find_needs(&lookahead->forecaster, &piece->assignment, false, piece->arena,
                                &piece->needs))
            piece->stage = AWAITS_ROOM;
        is_in_turn =
            is_in_turn && piece->stage != AWAITS_INDEXES && request_if_room(lookahead, place);
    }
}

/* Drops the piece that the scan has finished, and widens the windows. */
static void finish_current(Lookahead *lookahead) {
    if (piece_at(lookahead, 0)->bytes > 0 || lookahead->current_has_rows) {
        lookahead->empty_pieces = lookahead->current_has_rows
                                      ? 0
                                      : LESSER(lookahead->empty_pieces + 1, EMPTY_PIECES_TO_WAIT);
        lookahead->byte_window = LESSER(2 * lookahead->byte_window, lookahead->setup->buffer_bytes);
    }
    lookahead->piece_window = LESSER(8 * lookahead->piece_window, MOST_PIECES);
    lookahead->current_has_rows = false;
    drop_first(lookahead);
}

void lookahead_fill(Lookahead *lookahead) {
    move_pieces_on(lookahead, 0);
    while (may_claim_more(lookahead) &&
           (lookahead->spans ? add_next_spans : add_next_piece)(lookahead))
        move_pieces_on(lookahead, lookahead->count - 1);
}

const Assignment *lookahead_next(Lookahead *lookahead) {
    lookahead->shares = 1;
    if (lookahead->has_current)
        finish_current(lookahead);
    for (;;) {
        lookahead_fill(lookahead);
        lookahead->has_current = lookahead->count > 0;
        if (lookahead->count == 0)
            return NULL;
        Upcoming *first = piece_at(lookahead, 0);
        if (first->stage != AWAITS_INDEXES)
            return &first->assignment;
        /* The scan can do nothing until this piece's forecast is done, so wait for it. */
        if (forecast_find_needs(&lookahead->forecaster, &first->assignment, true, first->arena,
                                &first->needs))
            first->stage = AWAITS_ROOM;
    }
}

void lookahead_expect_rows(Lookahead *lookahead) {
    lookahead->has_seen_rows = true;
    lookahead->byte_window = lookahead->setup->buffer_bytes;
}

void lookahead_share_memory(Lookahead *lookahead, int shares) {
    lookahead->shares = shares;
}

void lookahead_note_rows(Lookahead *lookahead) {
    if (lookahead->current_has_rows || !lookahead->has_current)
        return;
    lookahead->current_has_rows = lookahead->has_seen_rows = true;
    lookahead->empty_pieces = 0;
    move_pieces_on(lookahead, 0);
}
