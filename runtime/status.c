#include "status.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static pthread_key_t message_key;
static pthread_once_t key_once = PTHREAD_ONCE_INIT;
static _Thread_local bool has_failed;

static void make_key(void)
{
    pthread_key_create(&message_key, free);
}

void set_last_error(const char *format, ...)
{
    char *message;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&message, format, arguments) < 0)
        message = NULL;
    va_end(arguments);
    pthread_once(&key_once, make_key);
    free(pthread_getspecific(message_key));
    pthread_setspecific(message_key, message);
    has_failed = true;
}

const char *oklc_last_error(void)
{
    if (!has_failed)
        return "";
    const char *message = pthread_getspecific(message_key);
    return message ? message : "out of memory";
}
