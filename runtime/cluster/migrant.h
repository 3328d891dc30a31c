// A migrant in a parcel:
//
//     key:8 count:2 (component:2){count} (masked:1){count + 1} value{count} (1:1 tag:string)* 0:1
//     mail* 0:1
//
// A plain value is its bytes. A buffer's elements, and what a `save` hook wrote, are a block.
#ifndef WEFT_CLUSTER_MIGRANT_H
#define WEFT_CLUSTER_MIGRANT_H

/// Each is followed by its mailbox:2, then what it says, and then a letter's value.
enum migrant_mail {
    MAIL_END,
    MAIL_TIMED,    // ticks:8 id:8
    MAIL_UNOPENED, // It was delivered earlier in this tick,
    MAIL_OPENED,   // as this was.
    MAIL_KINDS
};

#endif
