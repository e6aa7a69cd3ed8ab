// Lets the forks' recorders tell `hotlens bench` what they could not write to the recording.
// It needs no disk, since a full one is the usual reason.
#ifndef HL_CAPTURE_MAILBOX_H
#define HL_CAPTURE_MAILBOX_H

struct hl_mailbox {
    int fd;
    char *address;
};

void hl_mailbox_init(struct hl_mailbox *mailbox);
void hl_mailbox_deinit(struct hl_mailbox *mailbox);
// An array of the lines posted so far, which the caller frees.
char **hl_mailbox_read(const struct hl_mailbox *mailbox);
// Does nothing if the mailbox is gone.
void hl_mailbox_post(const char *address, const char *line);

#endif
