// A temporary folder for one test.
#ifndef WEFT_TEST_SUPPORT_FOLDER_H
#define WEFT_TEST_SUPPORT_FOLDER_H

/// A suite's `.init` and `.fini`. The test runs inside the folder.
void enter_temporary_folder(void);
void remove_temporary_folder(void);

#endif
