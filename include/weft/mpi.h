// A cluster's transport over MPI. It is all inline, so that one weft_cluster library serves Open
// MPI and MPICH: compile the file that includes this with that MPI's compiler.
//
// With workers, start MPI with MPI_THREAD_FUNNELED, and call the cluster from the main thread.
#ifndef WEFT_MPI_H
#define WEFT_MPI_H

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <weft/cluster.h>

/// The tag of its messages. A program that receives this one or MPI_ANY_TAG should give the cluster
/// a communicator from MPI_Comm_dup().
#define WEFT_MPI_TAG 22342

/// The most bytes in one message. MPI counts them in an int.
#ifndef WEFT_MPI_PIECE
#define WEFT_MPI_PIECE ((size_t)1 << 30)
#endif

// All but the last function are for this header alone.

/// What each rank sends to each: a size, and the bytes themselves if they fit.
typedef struct weft_mpi_note {
    uint64_t size;
    unsigned char bytes[120];
} weft_mpi_note;

/// The other ranks are already sending, so the job cannot go on without the memory.
static inline void *weft_mpi_resize(MPI_Comm comm, void *memory, size_t size) {
    void *const resized = realloc(memory, size);
    if (resized) return resized;
    (void)fprintf(stderr, "weft: there is no memory for %zu bytes from other ranks\n", size);
    MPI_Abort(comm, EXIT_FAILURE);
    abort();
}

static inline size_t weft_mpi_pieces(size_t size) {
    return size > sizeof((weft_mpi_note *)0)->bytes ? (size - 1) / WEFT_MPI_PIECE + 1 : 0;
}

/// Starts to send or receive a buffer that did not fit its note.
static inline bool weft_mpi_start(MPI_Comm comm, int rank, const weft_buffer *buffer, bool sends,
                                  MPI_Request *requests, int *count) {
    for (size_t piece = 0; piece < weft_mpi_pieces(buffer->size); piece++) {
        unsigned char *const at = buffer->bytes + piece * WEFT_MPI_PIECE;
        const size_t left = buffer->size - piece * WEFT_MPI_PIECE;
        const int size = (int)(left < WEFT_MPI_PIECE ? left : WEFT_MPI_PIECE);
        MPI_Request *const request = &requests[(*count)++];
        if ((sends
                 ? MPI_Isend(at, size, MPI_BYTE, rank, WEFT_MPI_TAG, comm, request)
                 : MPI_Irecv(at, size, MPI_BYTE, rank, WEFT_MPI_TAG, comm, request)) != MPI_SUCCESS)
            return false;
    }
    return true;
}

static inline bool weft_mpi_finish(MPI_Comm comm, int ranks, const weft_mpi_note *notes,
                                   const weft_buffer *to, weft_buffer *from) {
    size_t pieces = 1;
    for (int r = 0; r < ranks; r++) {
        from[r].size = (size_t)notes[r].size;
        if (from[r].size > from[r].capacity) {
            from[r].capacity = from[r].size + from[r].size / 4;
            from[r].bytes = (unsigned char *)weft_mpi_resize(comm, from[r].bytes, from[r].capacity);
        }
        if (from[r].size && !weft_mpi_pieces(from[r].size))
            memcpy(from[r].bytes, notes[r].bytes, from[r].size);
        pieces += weft_mpi_pieces(from[r].size) + weft_mpi_pieces(to[r].size);
    }
    MPI_Request *const requests =
        (MPI_Request *)weft_mpi_resize(comm, NULL, pieces * sizeof(MPI_Request));
    int count = 0;
    bool ok = true;
    for (int r = 0; ok && r < ranks; r++)
        ok = weft_mpi_start(comm, r, &from[r], false, requests, &count);
    for (int r = 0; ok && r < ranks; r++)
        ok = weft_mpi_start(comm, r, &to[r], true, requests, &count);
    for (int n = 0; ok && n < count; n++)
        ok = MPI_Wait(&requests[n], MPI_STATUS_IGNORE) == MPI_SUCCESS;
    free(requests);
    return ok;
}

static inline bool weft_mpi_exchange(void *user, const weft_buffer *to, weft_buffer *from) {
    MPI_Comm comm = *(MPI_Comm *)user;
    int ranks = 0;
    if (MPI_Comm_size(comm, &ranks) != MPI_SUCCESS) return false;
    const size_t size = 2 * (size_t)ranks * sizeof(weft_mpi_note);
    weft_mpi_note *const notes =
        (weft_mpi_note *)memset(weft_mpi_resize(comm, NULL, size), 0, size);
    for (int r = 0; r < ranks; r++) {
        notes[r].size = to[r].size;
        if (to[r].size && !weft_mpi_pieces(to[r].size))
            memcpy(notes[r].bytes, to[r].bytes, to[r].size);
    }
    const bool ok = MPI_Alltoall(notes, sizeof *notes, MPI_BYTE, notes + ranks, sizeof *notes,
                                 MPI_BYTE, comm) == MPI_SUCCESS &&
                    weft_mpi_finish(comm, ranks, notes + ranks, to, from);
    free(notes);
    // Requests may be under way, and other ranks waiting for them.
    if (!ok) MPI_Abort(comm, EXIT_FAILURE);
    return ok;
}

/// A transport over the communicator, which must outlast the cluster. If MPI fails, or there is no
/// memory for a message, it aborts the job.
static inline weft_transport weft_mpi_transport(MPI_Comm *comm) {
    int rank = 0, ranks = 0;
    MPI_Comm_rank(*comm, &rank);
    MPI_Comm_size(*comm, &ranks);
    const weft_transport transport = {(uint32_t)rank, (uint32_t)ranks, comm, weft_mpi_exchange};
    return transport;
}

#endif
