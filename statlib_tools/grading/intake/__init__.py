"""From a download to one notebook for each student: whose file is it?"""
