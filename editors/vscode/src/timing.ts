// How fast a hand can be, in milliseconds. What comes faster was not meant for what is on screen now.

/** Nobody has read a question sooner than this, and the clicks of a double click are no further apart. */
export const glance = 500;

/** The longest that a keyboard waits before it repeats a key that is held. */
export const repeatDelay = 1000;
